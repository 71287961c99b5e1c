package codex

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Verify implements [host.Host].
func (h Host) Verify(ctx context.Context, sys paths.System, dir string) error {
	err := h.Enabled(sys, dir)
	if _, command, missing := installed(sys); missing == nil {
		patch := host.Object(nil).Text("command", "*** Begin Patch\n*** Add File: "+host.ProbePath(sys)+"\n*** End Patch")
		event := host.Object(nil).Text("hook_event_name", preToolUse).Text("cwd", dir).Text("tool_name", patchTool).Add("tool_input", patch)
		err = errors.Join(err, host.Probe(ctx, name, command, event, "hookSpecificOutput.permissionDecision"))
	}
	return err
}

// Enabled implements [host.Host].
func (Host) Enabled(sys paths.System, dir string) error {
	if err := trusted(sys); err != nil {
		return err
	}
	files := []string{systemFolder + "/requirements.toml", systemFolder + "/managed_config.toml"}
	for _, folder := range configFolders(sys, dir) {
		files = append(files, folder+"/config.toml")
	}
	var err error
	for _, file := range files {
		err = errors.Join(err, leavesHooksAlone(file))
	}
	return err
}

// config is what bears on hooks in one of Codex's TOML files.
type config struct {
	ManagedOnly bool `toml:"allow_managed_hooks_only"`
	Features    struct {
		Hooks   *bool `toml:"hooks"`
		OldName *bool `toml:"codex_hooks"`
	} `toml:"features"`
	Hooks struct {
		State map[string]struct {
			Enabled     *bool  `toml:"enabled"`
			TrustedHash string `toml:"trusted_hash"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func readConfig(file string) (c config, err error) {
	text, err := textfile.Read(file)
	if err == nil {
		err = toml.Unmarshal(text, &c)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("%s cannot be read: %w", file, err)
	}
	return c, nil
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

func leavesHooksAlone(file string) error {
	switch c, err := readConfig(file); {
	case isOff(c.Features.Hooks), isOff(c.Features.OldName):
		return fmt.Errorf("%s turns hooks off under [features], which switches stile off", file)
	case c.ManagedOnly:
		return fmt.Errorf("%s sets allow_managed_hooks_only, which switches stile off", file)
	default:
		return err
	}
}

// installed returns the user's hooks and stile's command among them, or why Codex would not find it.
func installed(sys paths.System) (s host.Settings, command string, err error) {
	file := hooks(sys)
	if s, err = host.ReadSettings(file.Path); err != nil {
		return s, "", err
	}
	if command, err = file.Installed(s, preToolUse, permissionRequest, postToolUse, sessionStart); err != nil {
		return s, "", err
	}
	if fault := unloadable(file.Path, s); fault != "" {
		return s, "", fmt.Errorf("%s has %s, so Codex loads none of its hooks", file.Path, fault)
	}
	return s, command, nil
}

// unloadable returns what Codex cannot read in a file that stile can.
func unloadable(file string, s host.Settings) string {
	if raw, err := os.ReadFile(file); err == nil && string(raw) != string(s) {
		return "a byte order mark"
	}
	for key := range s.Get("@this").ForEach {
		if key.Str != "hooks" && key.Str != "description" {
			return fmt.Sprintf("the key %q", key.Str)
		}
	}
	if s.Get(`hooks.@values.#.#.hooks|@flatten:{"deep":true}|#(type=="http")`).Exists() {
		return "an http hook"
	}
	return ""
}

// trusted returns why Codex would skip one of stile's hooks. It runs a hook only
// if the user's config holds that hook's hash under its place in the file.
func trusted(sys paths.System) error {
	s, command, err := installed(sys)
	if err != nil {
		return err
	}
	c, err := readConfig(userFolder(sys) + "/config.toml")
	if err != nil {
		return err
	}
	file := hooks(sys)
	for _, event := range file.Events {
		label := snakeCase(event.Name)
		for i, group := range s.Get("hooks." + event.Name).Array() {
			for j, hook := range group.Get("hooks").Array() {
				switch state := c.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", paths.Native(file.Path), label, i, j)]; {
				case hook.Get("command").Str != strings.TrimSuffix(command, explainsFailure)+event.Suffix:
				case state.TrustedHash != hashOf(label, hook):
					return fmt.Errorf("stile's %s hook is not trusted as it now stands, so Codex skips it: %s", event.Name, howToTrust)
				case isOff(state.Enabled):
					return fmt.Errorf("stile's %s hook is switched off: start `codex` and switch it on in /hooks", event.Name)
				}
			}
		}
	}
	return nil
}

// hashOf hashes a hook as Codex does: as JSON with sorted keys and no spaces.
func hashOf(label string, hook gjson.Result) string {
	members := map[string]any{"async": false}
	for key, value := range hook.ForEach {
		members[key.Str] = value.Value()
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{"event_name": label, "hooks": []any{members}}) // it came from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

func snakeCase(name string) string {
	var text strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			text.WriteByte('_')
		}
		text.WriteRune(unicode.ToLower(r))
	}
	return text.String()
}
