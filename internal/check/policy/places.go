package policy

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/serving"
)

// maxEntries bounds the look into one guarded folder.
const maxEntries = 20_000

// Places is what the disk says about the places that rules name.
type Places struct {
	sys       paths.System
	workspace effect.Workspace
	home      string // with symlinks resolved
	builtIn   []config.PathRule
	// real holds the target of each rule's path that leads through a symlink.
	real map[string]string
	// reached holds the rules' paths that lie inside the tree of each effect.
	reached map[int][]string
	servers []string // the addresses of the guard's own
}

// Locate looks at the disk, as little as the effects allow.
func Locate(sys paths.System, workspace effect.Workspace, cfg config.Config, effects []effect.Effect) Places {
	pl := Places{sys: sys, workspace: workspace, home: sys.Home, real: map[string]string{}, reached: map[int][]string{}}
	var reads, changes bool
	for i := range effects {
		if e := &effects[i]; (e.Rule == "" || e.Named) && !sys.IsStream(e.Path) {
			reads, changes = reads || e.Kind == effect.Read, changes || isChange(e) || e.Named
		} else if pl.servers == nil && mayConnect(e) {
			pl.servers = serving.Addresses(sys)
		}
	}
	disk := sys.Resolver()
	if reads || changes {
		pl.home = disk.Real(sys.Home)
		pl.guard(config.PathSecret, pl.underHome(homeSecrets), systemSecrets, under(sys.State+"/", stateSecrets))
	}
	if changes {
		pl.guardSettings()
	}
	for _, rules := range [...][]config.PathRule{pl.builtIn, cfg.All().Paths} {
		for _, rule := range rules {
			if resolved := disk.Real(rule.Path); resolved != rule.Path {
				pl.real[rule.Path] = resolved
			}
		}
	}
	for i := range effects {
		if e := &effects[i]; e.Tree != nil && e.Kind == effect.List {
			pl.reached[i] = pl.listedBy(e, cfg.All().Paths)
		} else if e.Tree != nil {
			pl.reached[i] = pl.reachedBy(e, cfg.All().Paths)
		}
	}
	return pl
}

// GuardsNames reports whether the settings may stop a call that only sees names.
func GuardsNames(cfg config.Config) bool {
	return !cfg.InForce(effect.OutsideRead).Runs() || slices.ContainsFunc(cfg.All().Paths, hidesNames)
}

func hidesNames(own config.PathRule) bool {
	return own.Kind == config.PathDeny || own.Kind == config.PathSecret
}

// listedBy returns the user's closed folders in which a walk would show a name.
func (pl *Places) listedBy(e *effect.Effect, own []config.PathRule) (listed []string) {
	for _, rule := range own {
		p := cmp.Or(pl.real[rule.Path], rule.Path)
		if hidesNames(rule) && pl.reaches(e, p) && holdsMatch(p, &effect.Tree{}) {
			listed = append(listed, p)
		}
	}
	return listed
}

// reachedBy returns the paths with a rule of their own that lie in the effect's tree.
func (pl *Places) reachedBy(e *effect.Effect, own []config.PathRule) (reached []string) {
	add := func(p string) {
		if p != "" && pl.reaches(e, p) {
			reached = append(reached, p)
		}
	}
	for _, rules := range [...][]config.PathRule{pl.builtIn, own} {
		for _, rule := range rules {
			add(rule.Path)
			add(pl.real[rule.Path])
		}
	}
	for _, root := range pl.workspace.Roots {
		add(root + "/.git")
	}
	return reached
}

func isChange(e *effect.Effect) bool { return e.Kind == effect.Write || e.Kind == effect.Delete }

func (pl *Places) guardSettings() {
	sys := pl.sys
	pl.guard(config.PathProtected, pl.underHome(slices.Concat(homeProtected, hostSettings)), agents.System, []string{sys.Config, sys.State})
	if sys.OS == paths.Windows { // elsewhere they would only keep Documents from being granted
		pl.guard(config.PathProtected, under(sys.Home+"/Documents/", []string{"PowerShell", "WindowsPowerShell"}))
	}
	if sys.Binary != "" {
		pl.guard(config.PathProtected, []string{sys.Binary, sys.HookBinary()})
	}
	for _, root := range pl.workspace.Roots {
		pl.guard(config.PathProtected, under(root+"/", hostSettings), under(root+"/", gitSettings))
	}
}

func (pl *Places) guard(kind config.PathKind, lists ...[]string) {
	for _, list := range lists {
		pl.builtIn = slices.Grow(pl.builtIn, len(list))
		for _, p := range list {
			pl.builtIn = append(pl.builtIn, config.PathRule{Kind: kind, Path: p})
		}
	}
}

// reaches reports whether the effect's tree takes in anything at or under p.
func (pl *Places) reaches(e *effect.Effect, p string) bool {
	rel, inside := pl.sys.Rel(p, e.Location())
	if !inside || rel == "" || !e.Tree.Enters(rel) || e.Tree.Tracked && strings.Contains("/"+rel+"/", "/.git/") {
		return false
	}
	if e.Kind == effect.Write && !e.Tree.Existing && e.Tree.Covers(rel) {
		return true // what is not there yet may be made
	}
	info, err := os.Lstat(paths.Native(p))
	switch {
	case err != nil:
		return false
	case e.Tree.Covers(rel):
		return true
	}
	return info.IsDir() && !e.Tree.Shallow && holdsMatch(p, e.Tree)
}

// holdsMatch reports whether a folder may hold a name that the tree selects.
func holdsMatch(dir string, tree *effect.Tree) bool {
	entries := 0
	return fs.WalkDir(os.DirFS(paths.Native(dir)), ".", func(rel string, entry fs.DirEntry, _ error) error {
		entries++
		switch {
		case rel == ".":
			return nil
		case entries > maxEntries || tree.Covers(rel):
			return fs.ErrExist
		case entry.IsDir() && strings.HasSuffix(path.Dir(rel), "objects") && len(entry.Name()) == 2:
			return fs.SkipDir // git's loose objects are many, and named only by hashes
		}
		return nil
	}) != nil
}

func (pl *Places) rootOf(p string) string { return pl.sys.Innermost(p, pl.workspace.Roots) }

func (pl *Places) inWorkspace(p string) bool { return pl.rootOf(p) != "" }

func (pl *Places) holdsWorkspace(p string) bool {
	return slices.ContainsFunc(pl.workspace.Roots, func(root string) bool { return pl.sys.Within(root, p) })
}

func (pl *Places) inTemp(p string) bool {
	return pl.sys.InSharedTemp(p) && !pl.inWorkspace(p)
}
