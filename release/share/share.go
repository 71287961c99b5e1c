// Package share makes what a package puts in /usr/share from stile's tree of
// commands: the man page and the shells' completions.
package share

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// Write puts the files under folder, each where Debian looks for it.
func Write(folder string, root *cobra.Command) error {
	date, err := sourceDate()
	if err != nil {
		return err
	}
	for name, write := range map[string]func(file string) error{
		"man/man1/stile.1":                     func(file string) error { return os.WriteFile(file, []byte(manPage(root, date)), 0o644) },
		"bash-completion/completions/stile":    func(file string) error { return root.GenBashCompletionFileV2(file, true) },
		"zsh/vendor-completions/_stile":        root.GenZshCompletionFile,
		"fish/vendor_completions.d/stile.fish": func(file string) error { return root.GenFishCompletionFile(file, true) },
	} {
		file := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), write(file)); err != nil {
			return err
		}
	}
	return nil
}

// sourceDate is now, unless a reproducible build names the time.
func sourceDate() (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		return time.Now(), nil
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH: %w", err)
	}
	return time.Unix(seconds, 0).UTC(), nil
}
