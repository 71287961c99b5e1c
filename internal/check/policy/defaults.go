package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// byDefault is the built-in verdict, before any path rule.
func (pl *Places) byDefault(e *effect.Effect) verdict {
	v := pl.byKind(e)
	switch {
	case len(e.Secrets) > 0 && e.Absent:
		v = stricter(v, builtIn(secretRule(e), ""))
	case e.Glimpse != effect.NoGlimpse:
		glimpse := builtIn(effect.SecretProject, "print a line of a project secret")
		glimpse.advice = "Leave that file out, as with --exclude=NAME, or search a narrower folder."
		if e.Glimpse == effect.GarbledGlimpse {
			glimpse.advice = "A secret that is cut up or encoded cannot be masked. Print whole lines, or leave that file out."
		}
		v = stricter(glimpse, v)
	case len(e.Secrets) > 0:
		v = stricter(builtIn(secretRule(e), secretVerb(e)+" a project secret"), v)
	}
	if e.Loss != nil && (v.action.Runs() || e.Rule == "") {
		v = stricter(v, builtIn(lossRule(e), ""))
	}
	return v
}

// byKind is the built-in verdict, leaving aside the effect's secrets and losses.
func (pl *Places) byKind(e *effect.Effect) verdict {
	switch {
	case e.Rule != "":
		return pl.byProgram(e)
	case e.Kind == effect.List:
		if rule := pl.byRead(e).rule; rule != effect.PathRead && rule != effect.PathScratch {
			return builtIn(effect.OutsideRead, "look into a place outside the workspace")
		}
		return builtIn(effect.PathList, "")
	case e.Kind == effect.Read:
		return pl.byRead(e)
	}
	return pl.byChange(e)
}

func secretRule(e *effect.Effect) effect.Rule {
	if e.Absent {
		return effect.SecretCreate
	}
	return effect.SecretProject
}

func lossRule(e *effect.Effect) effect.Rule {
	if e.Loss.Bulk {
		return effect.LossBulk
	}
	return effect.LossFiles
}

func secretVerb(e *effect.Effect) string {
	switch e.Kind {
	case effect.Read:
		return "read"
	case effect.Delete:
		return "remove"
	default:
		return "change"
	}
}

// byProgram holds the project's tools and local git to the places where they may work.
func (pl *Places) byProgram(e *effect.Effect) verdict {
	switch at := e.Location(); {
	case e.Rule == effect.DeclaredRisk: // until the settings say what the risk means
		return builtIn(effect.RunKnown, "")
	case e.Rule == effect.RunProject && !pl.inWorkspace(at):
		return builtIn(effect.UnknownCode, "run the code of a project outside the workspace")
	case e.Rule == effect.GitLocal && !pl.inWorkspace(at) && !pl.inTemp(at):
		return builtIn(effect.OutsideWrite, "change a repository outside the workspace")
	}
	return builtIn(e.Rule, e.Detail)
}

func (pl *Places) byRead(e *effect.Effect) verdict {
	switch at := e.Location(); {
	case pl.inWorkspace(at):
		return builtIn(effect.PathRead, "")
	case pl.sys.IsStream(at), pl.inTemp(at), pl.inListed(pl.home, hostNotes, at):
		return builtIn(effect.PathScratch, "")
	case isRawDisk(at):
		return builtIn(effect.SecretPrint, "read a raw disk or memory, with every secret in it")
	}
	return builtIn(effect.OutsideRead, "")
}

func (pl *Places) byChange(e *effect.Effect) verdict {
	at := e.Location()
	sweeps := e.Kind == effect.Delete && e.Tree != nil
	switch root := pl.rootOf(at); {
	case isRawDisk(at):
		return builtIn(effect.Catastrophe, "write to a raw disk or the kernel")
	case pl.wrecks(e):
		return builtIn(effect.Catastrophe, "")
	case root != "":
		return pl.byChangeIn(root, e)
	case e.Kind == effect.Write && pl.sys.IsStream(at),
		pl.inTemp(at) && (!sweeps || !pl.holdsWorkspace(at) && !pl.isTempRoot(swept(e))),
		pl.inListed(pl.home, hostNotes, at) && !sweeps:
		return builtIn(effect.PathScratch, "")
	case e.Kind == effect.Delete:
		return builtIn(effect.OutsideWrite, "remove something outside the workspace")
	}
	return builtIn(effect.OutsideWrite, "")
}

func (pl *Places) byChangeIn(root string, e *effect.Effect) verdict {
	at := e.Location()
	switch gitDir, ok := pl.ancestorIn([]string{".git"}, at); {
	case ok && pl.sys.Within(gitDir, root), isInBareRepository(strings.TrimPrefix(at, root)):
		return builtIn(effect.GitInternals, "")
	case pl.inListed(root, ciFiles, at):
		return builtIn(effect.CIWrite, "")
	case pl.inListed(root, agents.Skills, at):
		return builtIn(effect.SkillWrite, "")
	case e.Kind == effect.Delete:
		return builtIn(effect.PathDelete, "")
	}
	return builtIn(effect.PathWrite, "")
}

func isInBareRepository(p string) bool {
	_, inside, ok := strings.Cut(p, ".git/")
	first, _, _ := strings.Cut(inside, "/")
	return ok && slices.Contains([]string{"objects", "refs", "hooks", "config", "HEAD", "packed-refs"}, first)
}

func isRawDisk(p string) bool {
	return (strings.HasPrefix(p, "/dev/") || strings.HasPrefix(p, "/proc/")) &&
		slices.ContainsFunc(rawDisks, func(glob string) bool { return effect.Wildcard(glob, p) })
}

// wrecks reports whether the effect takes in all of /, home or a system tree.
func (pl *Places) wrecks(e *effect.Effect) bool {
	if e.Tree == nil || e.Replaces || len(e.Tree.Names) > 0 && !slices.Contains(e.Tree.Names, "*") {
		return false
	}
	return slices.ContainsFunc([]string{swept(e), e.Location(), e.Path}, func(dir string) bool {
		isSystem := dir == pl.sys.Dir(dir) || slices.ContainsFunc(systemTrees, func(tree string) bool { return pl.sys.Equal(tree, dir) })
		return isSystem || e.Kind == effect.Delete && (pl.sys.Within(pl.home, dir) || pl.sys.Within(pl.sys.Home, dir))
	})
}

// swept returns the folder that a pattern such as DIR/* empties, or else the effect's own path.
func swept(e *effect.Effect) string {
	if e.Pattern == "" || strings.Trim(path.Base(e.Pattern), "*.") != "" {
		return e.Location()
	}
	return path.Dir(e.Pattern)
}

func (pl *Places) isTempRoot(dir string) bool {
	return pl.sys.Equal(dir, "/tmp") || pl.sys.Equal(dir, pl.sys.Temp)
}
