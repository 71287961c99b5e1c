package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// Jailed reports whether all changes must stay in the workspace, temp and allowed paths.
func Jailed(workspace effect.Workspace, cfg config.Config) bool {
	return len(workspace.Fences) > 0 ||
		slices.ContainsFunc(cfg.Views(), func(view config.View) bool { return view.Jail && view.Scope == config.Whole })
}

// Open returns the folders in which an agent may write, besides temp.
func Open(workspace effect.Workspace, cfg config.Config) []string {
	folders := slices.Clone(workspace.Roots)
	for _, rule := range cfg.Paths {
		if rule.Kind == config.PathAllow {
			folders = append(folders, rule.Path)
		}
	}
	return folders
}

// byJail denies a change that may land outside, whatever rule would let it or ask about it.
func (r *Request) byJail(e *effect.Effect, v verdict) verdict {
	pl := &r.Places
	if !Jailed(pl.workspace, r.Config) {
		return v
	}
	switch placed := r.byPlace(&r.Config.Settings, e, nil); {
	case placed.action == effect.Deny:
		return v
	case e.Rule == effect.UnresolvedPath, e.Rule == effect.SystemChange:
		v = placed
	case e.Git != nil && e.Git.Act == effect.GitPush && pl.fenced(&effect.Effect{Path: pl.pushedTo(e)}):
		v = builtIn(effect.OutsideWrite, "push into the original or another workspace")
	case !changesPlace(e):
		return v
	case pl.fenced(e):
		v = builtIn(effect.OutsideWrite, "change the original or another workspace")
	case placed.rule == effect.UserPathAllow, pl.byChange(e).rule != effect.OutsideWrite:
		return v
	default:
		v = pl.byChange(e)
	}
	v.action = effect.Deny
	v.advice = "Changes must stay in: " + strings.Join(append(Open(pl.workspace, r.Config), "the temp folder"), ", ") + "."
	return v
}

// changesPlace reports whether the effect changes the file or the repository at its path.
func changesPlace(e *effect.Effect) bool {
	return e.Path != "" && (isChange(e) || e.Rule == effect.GitLocal || e.Git != nil && e.Kind != effect.Remote)
}

// pushedTo takes the address of a push for a path.
func (pl *Places) pushedTo(e *effect.Effect) string {
	return pl.sys.Abs(e.Path, strings.TrimPrefix(cmp.Or(pl.workspace.Remotes[e.Git.Remote], e.Git.Remote), "file://"))
}

// fenced reports whether the effect lands behind a fence, or takes one in.
func (pl *Places) fenced(e *effect.Effect) bool {
	at := e.Location()
	return !pl.inWorkspace(at) && slices.ContainsFunc(pl.workspace.Fences, func(fence string) bool {
		return pl.sys.Within(at, fence) || e.Tree != nil && pl.sys.Within(fence, at)
	})
}
