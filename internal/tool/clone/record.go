package clone

import (
	"errors"
	"fmt"
	"path"

	"github.com/stile/stile/internal/sys/textfile"
)

const recordVersion = 1

// A record is what a workspace began with, which tells the work done in it from
// the work it inherited. It is kept outside the clone, out of the agent's reach.
type record struct {
	Version int `json:"v"`
	// Heads are the commits that were checked out, by [checkout.folder].
	Heads map[string]string `json:"heads"`
	// Tips are the ids of all refs and stashes.
	Tips []string `json:"tips"`
	// Stamps are those of the uncommitted files, sorted.
	Stamps []string `json:"stamps"`
	// Fetched is where the last fetch left each branch of the original.
	Fetched map[string]string `json:"fetched"`
}

func recordFile(root string) string { return path.Dir(root) + "/." + path.Base(root) + ".json" }

func (w Workspace) record() (r record, err error) {
	err = textfile.ReadJSON(recordFile(w.Root), &r)
	if errors.Is(err, textfile.ErrDamaged) || err == nil && (r.Version != recordVersion || r.Fetched == nil) {
		return record{}, fmt.Errorf("%s is damaged, or from a newer stile", recordFile(w.Root))
	}
	return r, err
}

func (r record) save(root string) error {
	r.Version = recordVersion
	return textfile.ReplaceJSON(recordFile(root), r)
}
