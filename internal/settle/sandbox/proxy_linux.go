package sandbox

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// coverSettings returns the mounts that show the user's settings without
// their credentials. Yarn and Maven do not start if they cannot read theirs.
func (b *Box) coverSettings() (args []string) {
	cover := func(file, text string) bool {
		public := b.System.State + "/sandbox/settings/" + textfile.Name(text)
		if _, err := os.Stat(public); err != nil && textfile.Replace(public, []byte(text)) != nil {
			return false
		}
		args = append(args, "--ro-bind", public, file)
		return true
	}
	maps.DeleteFunc(b.packageSettings().Files, func(file, text string) bool {
		file = b.System.Real(file)
		m := b.Layout.above(file)
		return m.path == file && m.access == policy.Hidden && cover(file, text)
	})
	bare := b.maskedSettings()
	maps.Copy(bare, b.packageSettings().Bare)
	for file, text := range bare {
		if file = b.System.Real(file); b.Hold != policy.HoldJail && b.Layout.above(file).access != policy.Hidden && !cover(file, text) {
			args = append(args, "--ro-bind", os.DevNull, file)
		}
	}
	return args
}

// maskedSettings returns, by their paths, those of the shells' and git's settings that hold a secret, with that masked.
func (b *Box) maskedSettings() map[string]string {
	var files []string
	for name := range strings.FieldsSeq(".profile .bashrc .bash_profile .bash_aliases .zshenv .zprofile .zshrc .zshrc.local .config/fish/config.fish .gitconfig") {
		files = append(files, b.System.Home+"/"+name)
	}
	for _, folder := range git.Folders(b.Workspace.Roots) {
		files = append(files, folder+"/config")
	}
	masked := map[string]string{}
	for _, file := range files {
		data, _ := textfile.Read(file) // most are not there
		if text := b.withoutCredentials(string(data)); text != string(data) {
			masked[file] = text
		}
	}
	return masked
}

// withoutCredentials takes any word after a name in capitals for a variable's value. A granted one is kept.
func (b *Box) withoutCredentials(text string) string {
	words := strings.FieldsFunc(text, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`='";`, c) })
	var variables []string
	for i := 1; i < len(words); i++ {
		if name := words[i-1]; name == strings.ToUpper(name) && !strings.ContainsAny(name+words[i], "$`") {
			variables = append(variables, name+"="+words[i])
		}
	}
	masker := secret.NewMasker(secret.Known(nil, variables, secret.NotGranted))
	lines := strings.SplitAfter(text, "\n")
	for i, line := range lines {
		if !slices.ContainsFunc(b.Granted(effect.SecretGrant), func(name string) bool { return strings.Contains(line, " "+name+"=") }) {
			lines[i] = masker.Mask(line)
		}
	}
	return strings.Join(lines, "")
}
