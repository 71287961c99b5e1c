package loss

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// secretLines returns those lines of a secret file's text that must not be shown.
// Only an environment file has lines that are known to be plain settings.
func secretLines(file, text string) []string {
	if IsEnvFile(file) {
		return secret.Lines(text)
	}
	return slices.Collect(strings.Lines(text))
}

// wouldShow reports whether a search would print a line of the file that holds a secret.
func wouldShow(search *effect.Search, file string) bool {
	text, err := textfile.Read(paths.Native(file))
	if err != nil {
		info, err := os.Stat(paths.Native(file))
		return err == nil && info.Mode().IsRegular() && info.Size() > maxPEM // too large to look at
	}
	matches := matcher(search)
	if !matches(string(text)) {
		return false
	}
	lines := secretLines(file, string(text))
	return search.Context && len(lines) > 0 || slices.ContainsFunc(lines, matches)
}

// skips reports whether a search leaves a file out by its name.
func skips(search *effect.Search, file string) bool {
	return search != nil && slices.ContainsFunc(search.Except, func(glob string) bool {
		matched, _ := path.Match(glob, path.Base(file)) // a glob that cannot be read leaves out nothing
		return matched
	})
}

// glimpseOf says what would keep the secrets in the files out of a search's output.
func (a *assessor) glimpseOf(files []string) effect.Glimpse {
	if slices.ContainsFunc(files, func(file string) bool { return !a.inWorkspace(a.System.Real(file)) }) {
		return effect.OutsideGlimpse
	}
	masker := secret.NewMasker(secret.Known(files, nil, secret.NotGranted))
	for _, file := range files {
		text, err := textfile.Read(paths.Native(file))
		if err != nil || !IsEnvFile(file) || slices.ContainsFunc(secret.Lines(string(text)), func(line string) bool { return masker.Mask(line) == line }) {
			return effect.ConfinedGlimpse
		}
	}
	return effect.MaskedGlimpse
}
