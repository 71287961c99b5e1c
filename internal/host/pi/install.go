package pi

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
)

//go:embed extension/*.ts
var source embed.FS

const (
	entryFile = "index.ts"
	// binaryFile is the one file that differs between machines.
	binaryFile = "binary.ts"
)

func extensionFolder(sys paths.System) string { return agentpaths.Pi.Dir(sys) + "/extensions/stile" }

func settingsFile(sys paths.System) string { return agentpaths.Pi.Dir(sys) + "/settings.json" }

func userSettings(sys paths.System) (host.Settings, error) {
	return host.ReadSettings(settingsFile(sys))
}

// plugin is the [host.Plugin].
type plugin struct{}

func (plugin) Install(sys paths.System, binary string) (host.Setup, error) {
	files, err := source.ReadDir("extension")
	if err != nil {
		return host.Setup{}, err
	}
	var edits, entry []host.Edit
	for _, file := range files {
		edit := host.Edit{Path: extensionFolder(sys) + "/" + file.Name()}
		before, err := os.ReadFile(edit.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return host.Setup{}, err
		}
		after, err := source.ReadFile("extension/" + file.Name())
		if err != nil {
			return host.Setup{}, err
		}
		edit.Before, edit.After = string(before), string(after)
		switch file.Name() {
		case entryFile: // comes last, since pi will not start with half an extension
			entry = append(entry, edit)
			continue
		case binaryFile:
			edit.After = strings.Replace(edit.After, `"stile"`, string(host.JSON(strings.TrimSuffix(binary, paths.HookSuffix))), 1) // only stile talks
		}
		edits = append(edits, edit)
	}
	return host.Setup{Edits: append(edits, entry...), Folder: extensionFolder(sys)}, nil
}

func (p plugin) Uninstall(sys paths.System) (host.Setup, error) {
	setup, err := p.Install(sys, "")
	slices.Reverse(setup.Edits)
	for i := range setup.Edits {
		setup.Edits[i].After = ""
	}
	return setup, err
}

func (plugin) Commands(sys paths.System) []string {
	if binary := installedBinary(sys); binary != "" {
		return []string{launch.Quote([]string{binary, "hook", name, "--talk"})}
	}
	return nil
}

func checkSettings(h *host.Host, sys paths.System, _ string) error {
	folder, binary := extensionFolder(sys), installedBinary(sys)
	if binary == "" {
		return fmt.Errorf("%s has no stile extension: run `stile install pi`", agentpaths.Pi.Dir(sys))
	}
	setup, err := h.Install(sys, binary)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(setup.Edits, host.Edit.Changes); i >= 0 {
		return fmt.Errorf("%s is missing, changed or from another version: run `stile install pi`", setup.Edits[i].Path)
	}
	if manifest := folder + "/package.json"; host.Exists(manifest) {
		return fmt.Errorf("%s can make pi load something else in place of stile: remove it", manifest)
	}
	settings, err := userSettings(sys)
	if err != nil {
		return err
	}
	if entry := excludedBy(sys, settings.Get("extensions").Array()); entry != "" {
		return fmt.Errorf("%s lists %q under extensions, which switches stile off", settingsFile(sys), entry)
	}
	return nil
}

// installedBinary returns the program that the extension runs, or "".
func installedBinary(sys paths.System) string {
	text, _ := os.ReadFile(extensionFolder(sys) + "/" + binaryFile) // an absent file names none
	_, literal, _ := strings.Cut(string(text), " = ")
	return gjson.Parse(literal).Str
}

// excludedBy returns the entry of pi's list that keeps the extension from loading, or "".
// A "-path" beats a "+path", which beats a "!pattern".
func excludedBy(sys paths.System, entries []gjson.Result) string {
	file, excluded, forced := extensionFolder(sys)+"/"+entryFile, "", false
	relative, _ := sys.Rel(file, agentpaths.Pi.Dir(sys))
	for _, entry := range entries {
		if entry.Str == "" {
			continue
		}
		named := sys.Expand(entry.Str[1:])
		exact := sys.Abs(agentpaths.Pi.Dir(sys), named) == file
		matches := func(spelling string) bool { return doublestar.MatchUnvalidated(named, spelling) }
		switch sign := entry.Str[0]; {
		case sign == '-' && exact:
			return entry.Str
		case sign == '+' && exact:
			forced = true
		case sign == '!' && slices.ContainsFunc([]string{file, relative, entryFile}, matches):
			excluded = entry.Str
		}
	}
	if forced {
		return ""
	}
	return excluded
}
