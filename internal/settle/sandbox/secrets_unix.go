//go:build linux || darwin

package sandbox

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// tellOfSecrets says which secrets the program has gone without: those of the
// environment files that it opened, and the variables that its command names.
func (b *Box) tellOfSecrets(opened []mount, started time.Time) {
	command := strings.Join(b.Args, " ")
	secrets := slices.DeleteFunc(slices.Clone(b.Layout.variables), func(s secret.Variable) bool { return !strings.Contains(command, s.Name) })
	for _, m := range opened {
		secrets = append(secrets, m.secrets...)
	}
	secrets = slices.DeleteFunc(secrets, func(s secret.Variable) bool { return b.grantsSecret(s.Name) })
	if len(secrets) == 0 {
		return
	}
	b.refusals.flush() // a refusal is the likelier cause of a failure, so it comes first
	if file, variable := findEmbedded(b.Workspace.Root(), secrets, started); file != "" {
		b.refusals.say("gave this command a stand-in for " + variable.Name + ", which is now in " + b.System.Abbreviate(file) +
			". That file will not work with the real service. To build it with the real value, send the command again with the last line `" +
			effect.GrantComment(grantsFor([]secret.Variable{variable})) + "`, which asks the user.")
	} else if copied := b.findCopy(secrets, started); copied != "" {
		b.refusals.say("gave this command stand-ins for the secrets in .env files, so " + b.System.Abbreviate(copied) + " may hold those, and is no faithful copy. " +
			"If it must have the real values, send the command again with the last line `" + effect.GrantComment(grantsFor(secrets)) + "`, which asks the user.")
	}
	if request := effect.GrantComment(grantsFor(secrets)); b.isNews(request) {
		b.refusals.say("keeps secret values from this code: .env files have stand-ins for them, and the environment lacks them. Other settings are real. " +
			"Only if a command needs real ones, send it again with the last line `" + request + "`, less those that it does not need, which asks the user.")
	}
}

// findCopy returns an archive that the program has left, or a secret file in which it has put a stand-in.
func (b *Box) findCopy(secrets []secret.Variable, since time.Time) string {
	for file, written := range b.Layout.own() {
		text, _ := textfile.Read(file) // it may be large
		if written.After(since) && slices.ContainsFunc(secrets, func(s secret.Variable) bool { return s.StandIn != "" && (isArchive(file) || s.StandsIn(string(text))) }) {
			return file
		}
	}
	return ""
}

func grantsFor(secrets []secret.Variable) (grants []effect.Grant) {
	for _, variable := range secrets {
		if g := (effect.Grant{Kind: effect.SecretGrant, Value: variable.Name}); !slices.Contains(grants, g) {
			grants = append(grants, g)
		}
	}
	return grants
}

// isNews reports true the first time that a session is to be told a text.
func (b *Box) isNews(text string) bool {
	if b.Session == "" {
		return true
	}
	made, err := textfile.Create(session.NoteFile(b.System, b.Session, "told", text), nil)
	return made || err != nil
}

// findEmbedded returns a file under root that was written since a time, and that holds a stand-in.
func findEmbedded(root string, secrets []secret.Variable, since time.Time) (file string, embedded secret.Variable) {
	const maxSize, minLength, maxTime = 32 << 20, 8, 500 * time.Millisecond
	secrets = slices.DeleteFunc(slices.Clone(secrets), func(s secret.Variable) bool { return len(s.StandIn) < minLength })
	deadline := time.Now().Add(maxTime)
	_ = filepath.WalkDir(root, func(p string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, file != "", len(secrets) == 0, time.Now().After(deadline):
			return fs.SkipDir
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv", "venv", "cache", ".cache"}, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || filepath.Ext(p) == ".log":
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) && info.Size() < maxSize {
			text, _ := textfile.ReadRegular(p) // it may be gone
			if at := slices.IndexFunc(secrets, func(s secret.Variable) bool { return bytes.Contains(text, []byte(s.StandIn)) }); at >= 0 {
				file, embedded = p, secrets[at]
			}
		}
		return nil
	})
	return file, embedded
}
