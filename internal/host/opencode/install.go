package opencode

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

//go:embed plugin/stile.ts
var source string

const (
	pluginFile = "/plugins/stile.ts"
	// signature tells stile's plugin, of any version, from another file of that name.
	signature = "// stile's plugin for opencode."
	// programIs comes before the path of the binary, in the one line that is filled in.
	programIs = "\nconst program = "
)

func pluginFor(binary string) string {
	return strings.Replace(source, programIs+`"stile"`, programIs+string(host.JSON(binary)), 1)
}

// configFolders returns those from which opencode loads plugins in every project, the user's choice first.
func configFolders(sys paths.System) []string {
	return agentpaths.Opencode.Places(sys, agentpaths.Opencode.Folder)
}

// A pluginCopy is stile's plugin as it is on the disk.
type pluginCopy struct{ path, text string }

func installedCopies(sys paths.System) ([]pluginCopy, error) {
	var copies []pluginCopy
	for _, folder := range configFolders(sys) {
		file := folder + pluginFile
		text, err := textfile.Read(file)
		switch {
		case errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0:
		case err != nil:
			return nil, fmt.Errorf("%s cannot be read: %w", file, err)
		case !strings.Contains(string(text), signature):
			return nil, fmt.Errorf("%s is not stile's plugin: move it away, and run `stile install opencode`", file)
		default:
			copies = append(copies, pluginCopy{file, strings.ReplaceAll(string(text), "\r\n", "\n")})
		}
	}
	return copies, nil
}

// plugin is the [host.Plugin].
type plugin struct{}

func (plugin) Install(sys paths.System, binary string) (host.Setup, error) {
	return rewrite(sys, pluginFor(binary))
}

func (plugin) Uninstall(sys paths.System) (host.Setup, error) { return rewrite(sys, "") }

// rewrite plans to put text in each copy of the plugin, or in a first one.
func rewrite(sys paths.System, text string) (setup host.Setup, err error) {
	copies, err := installedCopies(sys)
	if err != nil {
		return setup, err
	}
	if len(copies) == 0 {
		copies = []pluginCopy{{path: configFolders(sys)[0] + pluginFile}}
	}
	for _, c := range copies {
		setup.Edits = append(setup.Edits, host.Edit{Path: c.path, Before: c.text, After: text})
	}
	return setup, nil
}

func (plugin) Commands(sys paths.System) (commands []string) {
	programs, _ := installedPrograms(sys) // checkSettings reports the error
	for _, program := range programs {
		commands = append(commands, launch.Quote(append([]string{program}, host.HookArguments(program, name)...)))
	}
	return commands
}

func checkSettings(_ *host.Host, sys paths.System, _ string) error {
	_, err := installedPrograms(sys)
	return errors.Join(err, loadsPlugins())
}

// installedPrograms returns the binary that each copy of the plugin runs. opencode says
// nothing of a plugin that does not load, so only an exact copy will do.
func installedPrograms(sys paths.System) ([]string, error) {
	copies, err := installedCopies(sys)
	if err != nil {
		return nil, err
	}
	if len(copies) == 0 {
		return nil, fmt.Errorf("there is no plugin at %s: run `stile install opencode`", configFolders(sys)[0]+pluginFile)
	}
	programs := make([]string, len(copies))
	for i, c := range copies {
		_, rest, _ := strings.Cut(c.text, programIs)
		programs[i] = gjson.Parse(rest).Str
		if c.text != pluginFor(programs[i]) {
			return nil, fmt.Errorf("%s was changed, or is another version's, and may not load: run `stile install opencode`", c.path)
		}
	}
	return programs, nil
}

func loadsPlugins() error {
	switch strings.ToLower(os.Getenv("OPENCODE_PURE")) {
	case "", "0", "false", "no", "off", "n":
		return nil
	}
	return errors.New("OPENCODE_PURE is set, which switches stile off")
}
