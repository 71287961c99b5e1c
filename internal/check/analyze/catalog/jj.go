package catalog

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/git"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// planJJ looks for settings that are kept in the repository. Confined code may have made them, and they can name programs.
func planJJ(m *match, p *Plan) {
	p.Unserved = len(p.Dirs) > 0 || strings.HasPrefix(m.title(), "jj git")
	dir := m.Dir
	for _, named := range p.Dirs {
		dir = m.system.Abs(dir, named.Text)
	}
	for dir = m.system.Real(dir); m.system.IsAbs(dir) && dir != m.system.Dir(dir); dir = m.system.Dir(dir) {
		if _, err := os.Stat(paths.Native(dir + "/.jj")); err != nil {
			continue
		}
		p.Unserved = p.Unserved || !git.IsGitDir(dir+"/.git") // only git's walls can hold it
		repo := m.pointedTo(dir + "/.jj/repo")
		p.LoadsCode = slices.ContainsFunc([]string{repo + "/config.toml", dir + "/.jj/workspace-config.toml"}, func(file string) bool {
			info, err := os.Stat(paths.Native(file))
			return err == nil && info.Size() > 0 && !m.system.Within(m.system.Real(file), m.system.Real(m.system.Home+"/.config/jj"))
		})
		if m.title() == "jj git fetch" || m.title() == "jj git push" { // which git does for it
			p.Git = GitUse{Verb: "fetch", Dir: m.pointedTo(repo + "/store/git_target")}
		}
		return
	}
}

// pointedTo returns the path that a file holds, or for a folder its own.
func (m *match) pointedTo(file string) string {
	target, err := textfile.Read(paths.Native(file))
	if err != nil {
		return file
	}
	return m.system.Real(m.system.Join(path.Dir(file), strings.TrimSpace(string(target))))
}
