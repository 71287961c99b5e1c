package judge

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/stile/stile/internal/sys/textfile"
)

const version = 1

// A logFile holds records that are only ever appended, so that hooks which run
// side by side need no lock. One with no path keeps nothing.
type logFile[T any] struct {
	path  string
	limit int // the size in bytes at which the older half is dropped
}

type logLine[T any] struct {
	Version int `json:"v"`
	Record  T   `json:"record"`
}

// add starts with a line break, so that a line cut short cannot spoil this one.
func (f logFile[T]) add(record T) error {
	line, err := json.Marshal(logLine[T]{version, record})
	if err != nil || f.path == "" {
		return err
	}
	if info, err := os.Stat(f.path); err == nil && info.Size() > int64(f.limit) {
		if text, err := textfile.ReadRegular(f.path); err == nil {
			_ = textfile.Replace(f.path, text[len(text)/2:]) // if this fails, the file merely stays long
		}
	}
	return textfile.Append(f.path, append([]byte("\n"), line...))
}

// read returns the records whose line holds the text, oldest first. It skips
// what is damaged: a lost record costs a request, and never allows.
func (f logFile[T]) read(holding string) (records []T) {
	text, _ := textfile.ReadRegular(f.path)
	for line := range bytes.Lines(text) {
		var stored logLine[T]
		if bytes.Contains(line, []byte(holding)) && json.Unmarshal(line, &stored) == nil && stored.Version == version {
			records = append(records, stored.Record)
		}
	}
	return records
}

func (f logFile[T]) clear() error {
	return textfile.Remove(f.path)
}

// Cache holds the answers that models have given. The zero value holds none.
type Cache struct{ Path string }

type answer struct {
	Key     string  `json:"key"`
	Opinion Opinion `json:"opinion"`
}

func (c Cache) file() logFile[answer] { return logFile[answer]{c.Path, 8 << 20} }

// Get returns the answer that was put under key.
func (c Cache) Get(key string) (Opinion, bool) {
	for _, a := range c.file().read(key) {
		if a.Key == key {
			return a.Opinion, true
		}
	}
	return Opinion{}, false
}

// Put keeps an answer. A fault is not kept, since the next try may work.
func (c Cache) Put(key string, opinion Opinion) error {
	if opinion.Fault != "" {
		return nil
	}
	return c.file().add(answer{key, opinion})
}
