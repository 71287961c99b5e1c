package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// maxNames is how many files a reason names.
const maxNames = 3

// reason names the part of the call, the consequence and the way forward.
func (r *Request) reason(e *effect.Verdict, v verdict) effect.Reason {
	info := v.rule.Info()
	cause := effect.Cause{
		Commands: append(slices.Clip(e.Via), cmp.Or(e.Source, r.Call.Command, r.Call.Tool)),
		Would:    v.consequence(), Object: r.object(e), Held: e.Held,
	}
	if !v.action.Runs() {
		cause.When, cause.Advice = e.When, cmp.Or(v.advice, keeping(e), info.Advice)
	}
	return effect.Reason{Rule: v.rule, Cause: cause}
}

// keeping says how to keep what a commit or a stash cannot.
func keeping(e *effect.Verdict) string {
	switch {
	case e.Rule != effect.GitDiscard || e.Loss == nil || e.Loss.Files > 0:
	case e.Loss.Commits > 0:
		return "Merge or push the work first, or keep a branch on it."
	case e.Loss.Stashes > 0:
		return "Apply the stash first, or leave it be."
	}
	return ""
}

// object says what the effect is about, where the command alone may not.
func (r *Request) object(e *effect.Verdict) string {
	switch {
	case e.Rule == effect.UserRule, e.Rule == effect.ConfigBroken:
		return ""
	case e.Rule == effect.SecretProject && len(e.Secrets) > 0:
		var names []string
		for _, secret := range e.Secrets {
			names = append(names, r.shown(secret))
		}
		return listed(names, len(names))
	case e.Loss != nil:
		return describeLoss(totalLoss(&e.Effect, r.Effects))
	case e.Path == "" || e.Kind == effect.Run && e.Action.Runs() || e.Kind == effect.Remote:
		return ""
	case e.Real != "":
		return " (" + r.shown(e.Path) + ", which leads to " + r.shown(e.Real) + ")"
	}
	return " (" + r.shown(e.Path) + ")"
}

// shown spells a path from the workspace or home, where it can.
func (r *Request) shown(p string) string {
	if rel, _ := r.Places.sys.Rel(p, r.Places.workspace.Root()); rel != "" {
		return rel
	}
	return r.Places.sys.Abbreviate(p)
}

// totalLoss sums what one command loses at each of its paths.
func totalLoss(e *effect.Effect, all []effect.Effect) effect.Loss {
	total := effect.Loss{Unsure: e.Loss.Unsure}
	counted := map[string]bool{}
	for i := range all {
		other := &all[i]
		if other.Loss == nil || other.Source != e.Source || counted[other.Path] {
			continue
		}
		counted[other.Path] = true
		total.Files += other.Loss.Files
		total.Stashes += other.Loss.Stashes
		total.Commits += other.Loss.Commits
		total.Names = append(total.Names, other.Loss.Names...)
	}
	return total
}

func describeLoss(loss effect.Loss) string {
	if loss.Unsure != "" {
		return ", as far as stile can tell (" + loss.Unsure + ")"
	}
	counts := slices.Concat(counted(loss.Files, "file", "files"), counted(loss.Stashes, "stash", "stashes"), counted(loss.Commits, "commit", "commits"))
	if len(counts) == 0 {
		return listed(loss.Names, len(loss.Names))
	}
	return ", losing the only copy of " + strings.Join(counts, " and ") + listed(loss.Names, loss.Files+loss.Stashes+loss.Commits)
}

func counted(n int, one, many string) []string {
	switch n {
	case 0:
		return nil
	case 1:
		return []string{"1 " + one}
	}
	return []string{fmt.Sprint(n, " ", many)}
}

// listed gives the first few names of a total.
func listed(names []string, total int) string {
	if len(names) == 0 {
		return ""
	}
	names = slices.Clip(names[:min(len(names), maxNames)])
	if total > len(names) {
		names = append(names, "…")
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// consequence completes "it would …".
func (v verdict) consequence() string { return cmp.Or(v.would, v.rule.Info().Would) }
