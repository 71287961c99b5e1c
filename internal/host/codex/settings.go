package codex

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	systemFolder = "/etc/codex"
	howToTrust   = "start `codex` and trust stile's hooks when it asks, or in /hooks"
	// explainsFailure is needed because Codex does not say which hook has failed. Any shell can read it.
	explainsFailure = ` || sh -c 'echo "stile is missing or has failed: tell the user" >&2; exit 2'`
)

// userFolder follows the links in CODEX_HOME, as Codex does.
func userFolder(sys paths.System) string {
	if dir := agentpaths.Codex.Dir(sys); dir != sys.Home+"/.codex" {
		return sys.Real(dir)
	}
	return sys.Home + "/.codex"
}

// configFolders returns those whose settings Codex may load in dir, the weakest first.
func configFolders(sys paths.System, dir string) []string {
	dir = sys.Real(dir)
	folders := []string{dir + "/.codex"}
	for repo, ok := git.Find(dir); ok && dir != repo.Top && dir != sys.Dir(dir); {
		dir = sys.Dir(dir)
		folders = append(folders, dir+"/.codex")
	}
	folders = append(folders, userFolder(sys), systemFolder)
	slices.Reverse(folders)
	return slices.Compact(folders)
}

func hooksFile(sys paths.System) string { return userFolder(sys) + "/hooks.json" }

func advise(h *host.Host, sys paths.System, planned host.Setup) (string, error) {
	if !planned.Edits[0].Changes() && trusted(h, sys) == nil {
		return "", nil
	}
	return "one step is left: " + howToTrust + ". Until then it skips them, and nothing is guarded.", nil
}

func checkSettings(h *host.Host, sys paths.System, dir string) error {
	if err := trusted(h, sys); err != nil {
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

// hookConfig is what bears on hooks in one of Codex's TOML files.
type hookConfig struct {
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

func readConfig(file string) (c hookConfig, err error) {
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

// loadable returns what Codex cannot read in a file that stile can.
func loadable(file string, s host.Settings) error {
	const unloadable = "%s has %s, so Codex loads none of its hooks"
	if raw, err := os.ReadFile(file); err == nil && len(bytes.TrimSpace(raw)) > 0 && string(raw) != string(s) {
		return fmt.Errorf(unloadable, file, "a byte order mark")
	}
	for key := range s.Get("@this").ForEach {
		if key.Str != "hooks" && key.Str != "description" {
			return fmt.Errorf(unloadable, file, fmt.Sprintf("the key %q", key.Str))
		}
	}
	if s.Get(`hooks.@values.#.#.hooks|@flatten:{"deep":true}|#(type=="http")`).Exists() {
		return fmt.Errorf(unloadable, file, "an http hook")
	}
	return nil
}

// trusted returns why Codex would skip one of stile's hooks. It runs a hook only
// if the user's config holds that hook's hash under its place in the file.
func trusted(h *host.Host, sys paths.System) error {
	s, command, err := h.Installed(sys, func(host.Hook) bool { return true })
	if err != nil {
		return err
	}
	c, err := readConfig(userFolder(sys) + "/config.toml")
	if err != nil {
		return err
	}
	for _, event := range h.Hooks {
		label := snakeCase(event.Name)
		for i, group := range s.Get("hooks." + event.Name).Array() {
			for j, hook := range group.Get("hooks").Array() {
				switch state := c.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", paths.Native(hooksFile(sys)), label, i, j)]; {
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
	return fmt.Sprintf("sha256:%x", sha256.Sum256(host.JSON(map[string]any{"event_name": label, "hooks": []any{members}})))
}

func snakeCase(name string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0"))
}
