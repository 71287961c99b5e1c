// Package loss looks at the disk and git, and says what a call would lose for
// good, where it would push, and which project secrets it would open.
//
// It looks only where an effect calls for it, within bounds, and assumes the
// worst when it cannot finish. docs/stakes.md gives the rules.
package loss

import (
	"context"
	"slices"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
)

const (
	// maxTime and maxEntries bound all the looking for one call.
	maxTime    = 3 * time.Second
	maxEntries = 500_000
	// maxNamed is how many files a call may name and still not work in bulk.
	maxNamed = 12
)

// Env is what the stakes of a call depend on, besides the disk.
type Env struct {
	System    paths.System
	Workspace effect.Workspace
	// Made reports whether a file holds only this agent session's work: the session
	// created it, or changed it when it was committed. It may be nil.
	Made func(path string) bool
	// Sought is set if the call's output may go unmasked. An ordinary file that holds one of them then counts as a secret.
	Sought KnownSecrets
	// Garbles says that the call cuts up or encodes text, after which no masker knows a secret in it.
	Garbles bool
}

// Assess amends the effects of one call, which are in call order. It sets Loss
// and Secrets, and relaxes the rule of a git command that it proves harmless.
// It returns what must be saved for the call to be undone.
func Assess(ctx context.Context, effects []effect.Effect, env Env) Stake {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	a := newAssessor(ctx, env)
	a.effects = effects
	a.targets = a.destroyed()
	for i := range effects {
		e := &effects[i]
		switch {
		case e.Git != nil:
			a.assessGit(e)
		case a.Sought != nil && (e.Rule == effect.RunKnown && gitWords(e) != nil || e.Rule == effect.RemoteRead && e.GitVerb == "remote"):
			a.assessGitOutput(e, gitWords(e))
		case e.Rule != "" || e.Path == "":
		case e.Kind == effect.Read:
			a.assessRead(e)
		case e.Kind == effect.Write || e.Kind == effect.Delete:
			a.assessChange(e)
		}
		a.record(e)
		a.stakeOn(e)
	}
	return a.atStake()
}

// assessor holds what has been learnt while assessing one call.
type assessor struct {
	surveyor
	priorSteps
	effects []effect.Effect
	// stake is all that the call destroys, and atRisk whether any of it must be saved.
	stake  Stake
	atRisk bool
	// looked is how much of ordinary files has been searched for secrets.
	looked int64
	masker *secret.Masker // made at the first look
}

func newAssessor(ctx context.Context, env Env) *assessor {
	return &assessor{surveyor: surveyor{Env: env, budget: budget{ctx, maxEntries}}}
}

func (a *assessor) made(path string) bool { return a.Made != nil && a.Made(path) }

func (a *assessor) inWorkspace(path string) bool { return a.Workspace.Contains(a.System, path) }

func (a *assessor) inTemp(path string) bool {
	return a.System.InSharedTemp(path) && !a.inWorkspace(path)
}

// lossOf sums up files, or is nil for none.
func (a *assessor) lossOf(files []string, bulk bool) *effect.Loss {
	if len(files) == 0 {
		return nil
	}
	slices.Sort(files)
	files = slices.Compact(files)
	loss := &effect.Loss{Files: len(files), Bulk: bulk}
	for _, file := range files[:min(effect.MaxLossNames, len(files))] {
		name, ok := a.System.Rel(file, a.Workspace.Root())
		if !ok || name == "" {
			name = a.System.Abbreviate(file)
		}
		loss.Name(name)
	}
	return loss
}

func unsure(cause error) *effect.Loss { return &effect.Loss{Bulk: true, Unsure: cause.Error()} }
