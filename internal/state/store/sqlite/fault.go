package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/ncruces/go-sqlite3"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Check reads the whole store, and returns what is wrong with it.
func Check(ctx context.Context, sys paths.System) error {
	st, err := Open(ctx, sys)
	if err != nil {
		return err
	}
	return Explain(sys, cmp.Or(st.Close(), checkPages(ctx, Path(sys))))
}

func checkPages(ctx context.Context, file string) error {
	db, err := database(file)
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // it is only read
	var verdict string
	err = db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	if err == nil && verdict != "ok" {
		return sqlite3.CORRUPT
	}
	return err
}

// checkFile refuses an empty file, which SQLite would take for a new database.
// A store is linked into place whole, so an empty one has lost its remembered denials.
func checkFile(file string) error {
	info, err := os.Stat(file)
	if err == nil && (!info.Mode().IsRegular() || info.Size() == 0) {
		return sqlite3.NOTADB
	}
	return textfile.WithRemedy(err)
}

// Explain gives an error of the disk or the database its cause and its way out.
// Any other error comes back as it is.
func Explain(sys paths.System, err error) error {
	folder := path.Dir(Path(sys))
	switch {
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		// The whole folder, since the log beside the file holds the latest changes.
		return fmt.Errorf("the store is damaged; move %s aside to start a new one, with the audit but no remembered answers", sys.Abbreviate(folder))
	case errors.Is(err, sqlite3.IOERR), errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.READONLY), errors.Is(err, sqlite3.CANTOPEN):
		return textfile.WithRemedy(cmp.Or(textfile.Writable(folder), err)) // SQLite often drops the system's reason
	}
	return err
}
