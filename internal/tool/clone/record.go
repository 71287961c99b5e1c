package clone

import (
	"encoding/json"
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

func (w Workspace) record() (record, error) {
	text, err := textfile.Read(recordFile(w.Root))
	if err != nil {
		return record{}, err
	}
	var r record
	if json.Unmarshal(text, &r) != nil || r.Version != recordVersion || r.Fetched == nil {
		return record{}, fmt.Errorf("%s is damaged, or from a newer stile", recordFile(w.Root))
	}
	return r, nil
}

func (r record) save(root string) error {
	r.Version = recordVersion
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return textfile.Replace(recordFile(root), text)
}
