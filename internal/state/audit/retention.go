package audit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/state/store/sqlite"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// pruneTimeout is how long a session's start may wait for the store to shrink.
const pruneTimeout = 2 * time.Second

// Retention returns how long the audit is kept. One audit serves every project,
// so only the user's own file has a say. While a mistake there may hide a longer
// retention, it returns 0, and nothing is dropped.
func Retention(sys paths.System) time.Duration {
	cfg := config.Load(sys, effect.Workspace{})
	concerned := func(warning string) bool {
		return strings.Contains(warning, "retention") || strings.Contains(warning, "audit")
	}
	if cfg.Broken != "" || slices.ContainsFunc(cfg.Warnings, concerned) {
		return 0
	}
	return cfg.Retention
}

func oldestKept(sys paths.System) time.Time {
	if retention := Retention(sys); retention > 0 {
		return time.Now().Add(-retention)
	}
	return time.Time{}
}

// Prune holds the audit to the retention for a user who never looks at it. It
// opens the store only if there is one and a day has just run out.
func Prune(ctx context.Context, sys paths.System) error {
	oldest := oldestKept(sys)
	removed, err := removeDays(sys, oldest)
	if err != nil || !removed || sqlite.Absent(sys) {
		return err
	}
	st, err := sqlite.Open(ctx, sys)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, pruneTimeout)
	defer cancel()
	err = st.Prune(ctx, oldest)
	if ctx.Err() != nil {
		err = nil // the rest goes next time
	}
	return errors.Join(err, st.Close())
}

// removeDays removes the files of the days that ended before a time.
func removeDays(sys paths.System, before time.Time) (removed bool, err error) {
	files, err := dayFiles(sys)
	for _, file := range files {
		if file < journal.DayFile(sys, before) {
			removed, err = true, errors.Join(err, textfile.Remove(file))
		}
	}
	return removed, err
}
