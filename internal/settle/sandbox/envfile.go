package sandbox

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// maxEnvFile is more than any environment file holds.
const maxEnvFile = 1 << 20

// grantsSecret reports whether a variable, or a file or a folder above it, is granted.
func (spec Spec) grantsSecret(name string) bool {
	return slices.ContainsFunc(spec.Granted(effect.SecretGrant), func(granted string) bool {
		return granted == name || spec.System.IsAbs(granted) && spec.System.Within(name, granted)
	})
}

// withoutSecrets returns the variables that confined code may have.
func (spec Spec) withoutSecrets(env []string) (kept []string, secrets []secret.Variable) {
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		held := spec.Hold != policy.HoldJail && secret.InEnvironment(name, value)
		if held {
			secrets = append(secrets, secret.Variable{Name: name, Real: value})
		}
		if !held || spec.grantsSecret(name) {
			kept = append(kept, variable)
		}
	}
	return kept, secrets
}

// addStandIns gives each hidden environment file a copy to be seen in its place.
func (l *Layout) addStandIns() {
	for i := range l.mounts {
		if m := &l.mounts[i]; m.envFile {
			m.standIn, m.secrets = l.copyWithStandIns(m.path)
		}
	}
}

// copyWithStandIns returns no copy if it cannot make one, and the file then stays hidden.
// The copy is the same file at each run until the original changes, so no tool sees a change.
func (l *Layout) copyWithStandIns(file string) (copied string, secrets []secret.Variable) {
	text, info, err := l.readUnswapped(file)
	if err != nil {
		return "", nil
	}
	rewritten, secrets := secret.Rewrite(string(text), l.spec.grantsSecret)
	copied = l.private() + "/env/" + textfile.Name(file+"\x00"+info.ModTime().String()+rewritten)
	if _, err := os.Lstat(copied); err == nil {
		return copied, secrets
	}
	if _, err := textfile.Create(copied, []byte(rewritten)); err != nil || os.Chtimes(copied, info.ModTime(), info.ModTime()) != nil {
		return "", nil
	}
	return copied, secrets
}

// openRoot returns a way to a file in or above the workspace that no symlink which confined code swaps in can lead outside.
func (l *Layout) openRoot(file string) (root *os.Root, rel string, err error) {
	top := cmp.Or(l.sys.Innermost(file, l.workspace.Roots), path.Dir(file))
	rel, _ = l.sys.Rel(file, top)
	root, err = os.OpenRoot(top)
	return root, rel, err
}

func (l *Layout) readUnswapped(file string) ([]byte, os.FileInfo, error) {
	root, rel, err := l.openRoot(file)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	info, err := root.Lstat(rel)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFile {
		return nil, nil, os.ErrInvalid
	}
	data, err := root.ReadFile(rel)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	return data, info, err
}
