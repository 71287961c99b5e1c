package session

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// secretsKept is how long a list of secret files is believed.
	secretsKept = time.Minute
	// secretsSearch is how long output may wait for a large workspace or a long history to be searched.
	secretsSearch = 5 * time.Second
)

// secretsList holds only paths. The values are read from the files each time.
func (s *Session) secretsList() string { return s.folder + "/secret-files1" }

// Masker returns the masker of the secrets in the workspace and in this process's environment, for output of the [loss.Printers].
func (s *Session) Masker(ctx context.Context, printers ...string) *secret.Masker {
	return s.MaskerOf(ctx, secret.Known(s.SecretFiles(ctx), os.Environ(), secret.NotGranted), printers)
}

// MaskerOf is [Session.Masker] for other known values.
func (s *Session) MaskerOf(ctx context.Context, known, printers []string) *secret.Masker {
	if slices.Contains(printers, loss.PrintsHistory) {
		_, past, _ := s.PastSecrets(ctx, secretsSearch)
		known = append(known, past...)
	}
	masker := secret.NewMasker(known)
	masker.Guesses = slices.Contains(printers, loss.PrintsCluster)
	return masker
}

// SecretFiles returns the workspace's secret files, cheaply enough to be asked after every
// call. The environment files at its top are looked for each time, and the rest now and then.
func (s *Session) SecretFiles(ctx context.Context) []string {
	files := s.listedSecrets(ctx)
	for _, root := range s.Workspace.Roots {
		entries, _ := os.ReadDir(paths.Native(root)) // what cannot be listed is not searched either
		for _, entry := range entries {
			if file := root + "/" + entry.Name(); loss.IsEnvFile(file) && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

func (s *Session) listedSecrets(ctx context.Context) []string {
	list, readErr := os.ReadFile(s.secretsList())
	listed := strings.FieldsFunc(string(list), func(c rune) bool { return c == 0 })
	if info, err := os.Stat(s.secretsList()); err == nil && readErr == nil && s.pinned && time.Since(info.ModTime()).Abs() < secretsKept {
		return listed
	}
	// The list serves later calls too, so this one's deadline does not shorten the search.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), secretsSearch)
	defer cancel()
	found, err := loss.Inventory(ctx, loss.Env{System: s.sys, Workspace: s.Workspace}, func(string) bool { return false }, time.Now())
	if err != nil { // what it did not reach is still there
		found.Secrets = slices.Compact(slices.Sorted(slices.Values(append(found.Secrets, listed...))))
	}
	if s.pinned {
		_ = textfile.Replace(s.secretsList(), []byte(strings.Join(found.Secrets, "\x00"))) // or else it is made again
	}
	return found.Secrets
}

// ForgetSecretFiles has the next [Session.SecretFiles] search the workspace anew.
func (s *Session) ForgetSecretFiles() error {
	if s.folder == "" {
		return nil
	}
	return textfile.Remove(s.secretsList())
}
