package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/scanned"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// maxAtOnce is how many servers a scan has running.
const maxAtOnce = 4

// A Lister asks a server for its tools.
type Lister func(ctx context.Context, l Launch) ([]scanned.Tool, error)

// Scan lists and records the tools of each server that may be started, and returns an error or nil for each.
// Tools that have changed since an earlier scan keep no hint, unless accept is set.
func Scan(ctx context.Context, sys paths.System, servers []Server, list Lister, accept bool) []error {
	errs := make([]error, len(servers))
	listings := map[string]func() ([]scanned.Tool, error){} // a server that several agents share is started once
	own := slices.IndexFunc(servers, func(s Server) bool { return s.OfProject })
	changed := own >= 0 && !isPinned(sys, servers[own].Root, filesPin(servers[own].Root)) // before a server writes there
	var running errgroup.Group
	running.SetLimit(maxAtOnce)
	for i, s := range servers {
		if !s.isTrusted(sys) {
			continue
		}
		launch := s.launch(sys, s.expander(sys))
		if s.OfProject && launch.Command != nil && changed {
			errs[i] = errChanged
			continue
		}
		key := fmt.Sprintf("%#v", launch)
		if listings[key] == nil {
			listings[key] = sync.OnceValues(func() ([]scanned.Tool, error) { return list(ctx, launch) })
		}
		listing := listings[key]
		running.Go(func() error {
			tools, err := listing()
			if err != nil {
				errs[i] = errors.New(secret.Redact(err.Error()))
				return nil // one server's failure stops no other
			}
			record, err := scanned.Load(sys, s.Key)
			if accept || errors.Is(err, fs.ErrNotExist) {
				record.Accepted = tools
			}
			record.Launch, record.Latest = s.digest(sys), tools
			errs[i] = scanned.Save(sys, s.Key, record)
			return nil
		})
	}
	_ = running.Wait() // none returns an error
	return errs
}

// digest changes with the server's definition, and with any file that its command names.
func (s Server) digest(sys paths.System) string {
	l := s.launch(sys, asWritten)
	text := fmt.Appendf(nil, "%#v%s", l, s.plugin)
	for _, word := range l.Command {
		if info, err := os.Stat(sys.Abs(l.Dir, word)); err == nil && info.Mode().IsRegular() && isProgram(word, info) {
			text = fmt.Appendln(text, info.Size(), info.ModTime().UnixNano())
		}
	}
	return textfile.Name(string(text))
}

// isProgram tells a server's code from a file that it only works on, such as a database.
func isProgram(name string, info fs.FileInfo) bool {
	return info.Mode()&0o111 != 0 || effect.WildcardAny(name, "*.js", "*.mjs", "*.cjs", "*.ts", "*.py", "*.rb", "*.sh", "*.jar")
}

// Standing says what is on record of a server, and whether that needs nothing of the user.
func (s Server) Standing(sys paths.System) (text string, settled bool) {
	record, err := scanned.Load(sys, s.Key)
	switch changes := record.Changes(); {
	case !s.isTrusted(sys):
		return "the project's own, so it is scanned only after `stile trust`", errors.Is(err, fs.ErrNotExist)
	case errors.Is(err, fs.ErrNotExist):
		return "not scanned: `stile mcp scan` finds out which of its tools only read", true
	case err != nil:
		return err.Error() + "; `stile mcp scan --accept` makes it anew", false
	case len(changes) > 0:
		return "its tools have changed (" + strings.Join(changes, ", ") + "), and their hints count only after `stile mcp scan --accept`", false
	case record.Launch != s.digest(sys):
		return "its settings or its program have changed since it was scanned: run `stile mcp scan`", false
	}
	readOnly := 0
	for _, tool := range record.Latest {
		if tool.ReadOnly {
			readOnly++
		}
	}
	return fmt.Sprintf("it calls %d of its %d tools read-only", readOnly, len(record.Latest)), true
}
