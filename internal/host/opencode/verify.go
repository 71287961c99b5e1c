package opencode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/settle/sandbox"
	"github.com/stile/stile/internal/sys/paths"
)

// Enabled implements [host.Host].
func (Host) Enabled(sys paths.System, _ string) error {
	_, err := installedPrograms(sys)
	return errors.Join(err, loadsPlugins())
}

// Verify implements [host.Host].
func (Host) Verify(ctx context.Context, sys paths.System, dir string) error {
	programs, err := installedPrograms(sys)
	args := host.Object(nil).Text("filePath", host.ProbePath(sys))
	event := host.Object(nil).Text("event", callEvent).Text("directory", dir).Text("tool", "write").Add("args", args)
	for _, program := range programs {
		err = errors.Join(err, host.Probe(ctx, name, sandbox.Quote([]string{program, "hook", name}), event, "verdict"))
	}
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
		if programs[i] = gjson.Parse(rest).Str; c.text != pluginFor(programs[i]) {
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
