// Package sqlite opens the store that one user keeps in the state folder.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/ncruces/go-sqlite3/driver" // unlike modernc.org/sqlite, it costs a hook nothing to link
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

//go:embed migrations
var migrations embed.FS

// Path returns the store's file.
func Path(sys paths.System) string { return sys.State + "/store/stile.db" }

// Absent reports whether the store has never been made, which is cheaper than opening it.
func Absent(sys paths.System) bool {
	_, err := os.Lstat(Path(sys))
	return errors.Is(err, fs.ErrNotExist)
}

// Open opens the store, and makes it if it is absent.
func Open(ctx context.Context, sys paths.System) (*store.Store, error) {
	s, err := open(ctx, sys)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened: %w", sys.Abbreviate(Path(sys)), Explain(sys, err))
	}
	return s, nil
}

func open(ctx context.Context, sys paths.System) (*store.Store, error) {
	if Absent(sys) {
		if err := create(ctx, Path(sys)); err != nil {
			return nil, err
		}
	}
	if err := checkFile(Path(sys)); err != nil {
		return nil, err
	}
	return connect(ctx, Path(sys))
}

// create makes the database under another name and links it into place, since
// processes that switch one file to write-ahead logging at once lock each other out.
func create(ctx context.Context, file string) error {
	if err := os.MkdirAll(path.Dir(file), 0o700); err != nil {
		return textfile.WithRemedy(err)
	}
	draft, err := os.CreateTemp(path.Dir(file), "draft-")
	if err != nil {
		return textfile.WithRemedy(err)
	}
	err = errors.Join(draft.Close(), build(ctx, draft.Name()))
	if err == nil {
		err = os.Link(draft.Name(), file)
		if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(draft.Name()))
}

func build(ctx context.Context, file string) error {
	s, err := connect(ctx, file)
	if err != nil {
		return err
	}
	return s.Close()
}

func connect(ctx context.Context, file string) (*store.Store, error) {
	db, err := database(file)
	if err != nil {
		return nil, err
	}
	return store.New(ctx, db, store.Dialect{Migrations: migrations, Trigrams: true})
}

func database(file string) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/"), RawQuery: url.Values{
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(NORMAL)"},
		"_txlock": {"immediate"}, // a transaction that reads and then writes cannot be overtaken
	}.Encode()}
	return driver.Open(address.String(), fts5.Register)
}
