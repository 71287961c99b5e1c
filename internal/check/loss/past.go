package loss

import (
	"context"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/secret"
)

// printingHistory are the words with which git prints what files once held.
var printingHistory = []string{"show", "-p", "-u", "--patch", "format-patch", "archive", "cat-file"}

// PastSecrets returns the values to mask in the output of a command that may print from git's
// history: those of the environment files there, which may have been changed or removed since.
func PastSecrets(ctx context.Context, root, command string) []string {
	words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n;&|()'\"`", c) })
	prints := func(word string) bool {
		return word == "diff" || word == "grep" || word == "blame" || slices.Contains(printingHistory, word)
	}
	if at := slices.Index(words, "git"); at < 0 || !slices.ContainsFunc(words[at:], prints) {
		return nil
	}
	_, values := pastSecrets(ctx, root)
	return values
}

func pastSecrets(ctx context.Context, root string) (files, values []string) {
	repo, ok := git.Find(root)
	if !ok {
		return nil, nil
	}
	for _, edit := range repo.RecentEdits(ctx, ":(glob)**/.env*", ":(glob)**/*.env", ":(glob)**/.dev.vars*") {
		if !IsEnvFile(edit.File) {
			continue
		}
		if own := secret.KnownIn(edit.File, edit.Text, secret.NotGranted); len(own) > 0 {
			files, values = append(files, edit.File), append(values, own...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), values
}
