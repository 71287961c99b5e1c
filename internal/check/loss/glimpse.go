package loss

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

const (
	// These bound how much of ordinary files one call searches for secrets: those that it names, and those under a folder.
	maxLookNamed = 4 << 20
	maxLookUnder = 1 << 20
	// maxLookEnd is how much is searched at each end of a named file that is larger.
	maxLookEnd = 256 << 10
	// costOfOpening counts against them for each file.
	costOfOpening = 2 << 10
)

// KnownSecrets are the workspace's secret files, those that git has stored, and a masker of their values.
type KnownSecrets interface {
	SecretFiles(ctx context.Context) []string
	PastSecrets(ctx context.Context, patience time.Duration) (files, values []string, complete bool)
	Masker(ctx context.Context, printers ...string) *secret.Masker
}

// glimpseOfCopies says what keeps a secret out of the output if it is read where the sandbox has no stand-in for it.
func (a *assessor) glimpseOfCopies() effect.Glimpse {
	if a.Garbles {
		return effect.GarbledGlimpse
	}
	return effect.ConfinedGlimpse
}

// mayPrint is false for a file that its command runs or sends, which is judged as such.
func (a *assessor) mayPrint(read *effect.Effect) bool {
	return a.looked < maxLookNamed && !slices.ContainsFunc(a.effects, func(e effect.Effect) bool {
		return e.Source == read.Source && e.Rule != "" && e.Rule != effect.RunKnown
	})
}

// copiesAmong returns the ordinary files of which a read would print a known value or a token. Code is looked at last.
func (a *assessor) copiesAmong(files []string, search *effect.Search, limit int64) (copies []string) {
	for _, code := range [...]bool{false, true} {
		for _, file := range files {
			if a.looked >= limit || isCode(file) != code || skips(search, file) {
				continue
			}
			a.looked += costOfOpening
			text := sample(file, limit-a.looked, len(files) == 1)
			if a.looked += int64(len(text)); text != "" && a.printsSecret(search, text) {
				copies = append(copies, file)
			}
		}
	}
	return copies
}

// sample returns a file's text if that fits the limit. With ends, it returns the head and the tail of a larger one, such as a log.
func sample(file string, limit int64, ends bool) string {
	info, err := os.Stat(paths.Native(file))
	switch {
	case err != nil, !info.Mode().IsRegular(), info.Size() > limit && !ends:
		return ""
	case info.Size() <= limit:
		data, _ := textfile.Read(paths.Native(file)) // what cannot be read cannot be printed
		return string(data)
	}
	f, err := os.Open(paths.Native(file))
	if err != nil {
		return ""
	}
	defer f.Close() //nolint:errcheck // only read
	data := make([]byte, 2*maxLookEnd)
	head, _ := f.ReadAt(data[:maxLookEnd], 0)
	tail, _ := f.ReadAt(data[head:], max(0, info.Size()-maxLookEnd))
	return string(data[:head+tail])
}

func (a *assessor) printsSecret(search *effect.Search, text string) bool {
	if a.masker == nil {
		a.masker = a.Sought.Masker(a.ctx)
	}
	masked := a.masker.Mask(text)
	if masked == text || search == nil || search.Inverted {
		return masked != text
	}
	matches := matcher(search)
	return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return matches(line) && (search.Context || !strings.Contains(masked, line))
	})
}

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

// showsOnlyNames reports whether a file shows no secret once each line is cut off at its first equals sign.
func showsOnlyNames(file string) bool {
	if !IsEnvFile(file) {
		return false
	}
	text, err := textfile.ReadRegular(paths.Native(file))
	return err == nil && secret.OnlyInValues(string(text))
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
