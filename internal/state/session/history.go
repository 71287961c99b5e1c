package session

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// commitsAtOnce is how many commits one run of git searches, and gitTimeout how long all runs may take.
	commitsAtOnce = 500
	gitTimeout    = 10 * time.Second
)

// A history says where a repository has stored secret files, so that each commit is searched once. It holds no values.
type history struct {
	// Stored is the repository's [git.Repo.LastStored] when Tips were listed.
	Stored time.Time `json:"stored"`
	// Tips reach all commits that have been searched or are Pending.
	Tips    []string   `json:"tips"`
	Pending []string   `json:"pending"`
	Blobs   []git.Blob `json:"blobs"`
}

// PastSecrets returns the secret files that the workspace's commits, stashes and index hold, and their values. Commits
// that are new are searched until patience runs out, and the rest by later calls. Until then, the result is not complete.
func (s *Session) PastSecrets(ctx context.Context, patience time.Duration) (files, values []string, complete bool) {
	repo, ok := git.Find(s.Workspace.Root())
	if !ok {
		return nil, nil, true
	}
	shallow, _ := os.ReadFile(repo.Common + "/shallow") // a deeper history has commits behind the tips
	record := s.sys.State + "/history1/" + textfile.Name(repo.Dir+string(shallow))
	var h history
	saved, _ := os.ReadFile(record)
	if json.Unmarshal(saved, &h) != nil {
		h = history{}
	}
	present := s.SecretFiles(ctx)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), gitTimeout)
	defer cancel()
	searchErr := h.search(ctx, repo, time.Now().Add(patience))
	texts, readErr := repo.Contents(ctx, slices.DeleteFunc(slices.Clone(h.Blobs), func(b git.Blob) bool {
		return !loss.IsKeyOrEnvFile(b.Name) && !slices.Contains(present, repo.Top+"/"+b.Name)
	}))
	h.Blobs = slices.DeleteFunc(h.Blobs, func(b git.Blob) bool {
		text, read := texts[b]
		own := secret.KnownIn(repo.Top+"/"+b.Name, text, secret.NotGranted)
		if len(own) > 0 {
			files, values = append(files, repo.Top+"/"+b.Name), append(values, own...)
		}
		return read && len(own) == 0
	})
	if text, err := json.Marshal(h); err == nil && s.pinned && !slices.Equal(text, saved) {
		_ = textfile.Replace(record, text) // or else it is made again
	}
	return files, values, errors.Join(searchErr, readErr) == nil && len(h.Pending) == 0
}

// search starts no git if the repository has stored nothing since the last time.
func (h *history) search(ctx context.Context, repo git.Repo, deadline time.Time) error {
	if stored := repo.LastStored(); !stored.Equal(h.Stored) {
		if time.Since(stored).Abs() < time.Second { // the next object might get the same time
			stored = time.Time{}
		}
		commits, tips, listErr := repo.CommitsSince(ctx, h.Tips)
		staged, err := repo.BlobsStaged(ctx)
		if err := errors.Join(listErr, err); err != nil {
			return err
		}
		h.Stored, h.Tips, h.Pending = stored, tips, append(commits, h.Pending...)
		h.add(staged)
	}
	for more := true; more && len(h.Pending) > 0; more = time.Now().Before(deadline) {
		n := min(commitsAtOnce, len(h.Pending))
		blobs, err := repo.BlobsAdded(ctx, h.Pending[:n])
		if err != nil {
			return err
		}
		h.add(blobs)
		h.Pending = h.Pending[n:]
	}
	return nil
}

func (h *history) add(blobs []git.Blob) {
	for _, b := range blobs {
		if loss.MayBeSecret(b.Name) && !slices.Contains(h.Blobs, b) {
			h.Blobs = append(h.Blobs, b)
		}
	}
}
