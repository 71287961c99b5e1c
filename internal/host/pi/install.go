package pi

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/paths"
)

//go:embed extension/*.ts
var source embed.FS

const (
	entryFile = "index.ts"
	// binaryFile is the one file that differs between machines.
	binaryFile = "binary.ts"
)

func agentFolder(sys paths.System) string {
	if dir := sys.Expand(os.Getenv("PI_CODING_AGENT_DIR")); sys.IsAbs(dir) {
		return sys.Abs("/", dir)
	}
	return sys.Home + "/.pi/agent"
}

func extensionFolder(sys paths.System) string { return agentFolder(sys) + "/extensions/stile" }

func settingsFile(sys paths.System) string { return agentFolder(sys) + "/settings.json" }

func userSettings(sys paths.System) (host.Settings, error) {
	return host.ReadSettings(settingsFile(sys))
}

// Present implements [host.Host].
func (Host) Present(sys paths.System) bool {
	_, noProgram := exec.LookPath("pi")
	return exists(agentFolder(sys)) || noProgram == nil
}

// Install implements [host.Host].
func (Host) Install(sys paths.System, binary string) (host.Setup, error) {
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
			edit.After = strings.Replace(edit.After, `"stile"`, string(gjson.AppendJSONString(nil, binary)), 1)
		}
		edits = append(edits, edit)
	}
	return host.Setup{Edits: append(edits, entry...)}, nil
}

// Uninstall implements [host.Host].
func (h Host) Uninstall(sys paths.System) (host.Setup, error) {
	installed, err := h.Install(sys, "")
	var edits []host.Edit
	for _, edit := range slices.Backward(installed.Edits) {
		if edit.Before != "" {
			edits = append(edits, host.Edit{Path: edit.Path, Before: edit.Before})
		}
	}
	folder := host.Edit{Path: extensionFolder(sys)}
	held, unread := os.ReadDir(folder.Path)
	if unread == nil && len(held) == len(edits) {
		folder.Before = fmt.Sprint(held) // an edit needs something to take away
	}
	if folder.Changes() || edits == nil {
		edits = append(edits, folder)
	}
	return host.Setup{Edits: edits}, err
}
