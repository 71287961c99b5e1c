package doctor

import (
	"context"
	"os"
	"path"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/settle/undo"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// machine speaks only of what is missing.
func (r *report) machine(sys paths.System) {
	if info, err := os.Stat(sys.Home); err != nil || !info.IsDir() {
		r.add(Fail, "home", "there is no folder "+sys.Home+"; make it, or set HOME to yours")
	}
	if err := git.Installed(); err != nil {
		r.add(Warn, "git", err.Error()+"; until then, no file counts as committed, so deleting or overwriting one asks")
	}
}

// records checks what stile writes down, and mends nothing.
func (r *report) records(ctx context.Context, sys paths.System, cfg config.Config) {
	r.check("journal", textfile.WithRemedy(appendable(journal.Path(sys))), journal.Path(sys))
	if !sqlite.Absent(sys) {
		r.check("store", sqlite.Check(ctx, sys), sqlite.Path(sys))
	}
	for _, err := range session.Unreadable(sys) {
		r.add(Warn, "session", err.Error()+"; until then, only reads run in that session")
	}
	_, unread := undo.At(sys, cfg.Undo).Points()
	for _, err := range unread {
		r.add(Warn, "undo", err.Error())
	}
}

func appendable(name string) error {
	if err := textfile.Writable(path.Dir(name)); err != nil {
		return err
	}
	file, err := textfile.OpenRegular(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return err
	}
	return file.Close()
}
