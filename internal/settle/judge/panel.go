package judge

import (
	"context"
	"fmt"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge/dossier"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Panel is the judges of one session.
type Panel struct {
	System    paths.System
	Settings  config.Judges
	Workspace effect.Workspace
	// Trusted lets the judges read the project's guidance.
	Trusted bool
	// Folder keeps the session's records. It is empty if there is no session.
	Folder string
}

// Case is a call that a judge may settle.
type Case struct {
	Call     effect.Call
	Caller   effect.Caller
	Verdicts []effect.Verdict
	// Effects are all that analysis found.
	Effects []effect.Effect
	// Digest identifies the call with the files that it runs and sends, as they are now.
	Digest func() string
}

// Review is what the judges make of a case.
type Review struct {
	// Outcome is nil if they leave the call to a person, who should then read any Objection.
	Outcome   *effect.Outcome
	Objection effect.Note
	Judgments []effect.Judgment
	Warnings  []string
}

// A reviewer holds the state of one [Panel.Review].
type reviewer struct {
	Panel
	Case
	digest  string
	dossier dossier.Dossier
	review  Review
}

// Review puts a case to each judge in turn, until one settles it.
func (p Panel) Review(ctx context.Context, c Case) Review {
	line := InLine(p.System, p.Settings)
	if len(line) == 0 {
		return Review{}
	}
	r := reviewer{Panel: p, Case: c, digest: c.Digest(), dossier: dossier.Of(c.Call, p.Workspace, c.Verdicts, p.Settings.ContextBudget)}
	r.dossier.Scripts = dossier.Scripts(p.System, c.Effects)
	if overruled := p.Settings.Overruled(); overruled != "" && r.firstTime("overruled") {
		r.warn(overruled)
	}
	var outcome Outcome
	for _, judge := range line {
		outcome = r.consult(ctx, judge.Borrowing(c.Call.Host, c.Caller.Models))
		if outcome.Verdict != Defer {
			break
		}
	}
	r.conclude(outcome)
	return r.review
}

// consult puts the case to one judge, and adds that judge's entry.
func (r *reviewer) consult(ctx context.Context, j Judge) Outcome {
	entry := effect.Judgment{Judge: j.Name, Model: j.modelName()}
	health := j.Health(r.Call.Session)
	opinion := r.opinion(ctx, j, health, &entry)
	if !entry.Cached {
		entry.Called, entry.LatencyMS = opinion.Called, opinion.LatencyMS
		r.warnUnsaved(j.recordHealth(r.Call.Session, health, opinion))
	}
	outcome := opinion.Under(j.Judge)
	if outcome.Verdict == Allow && r.Digest() != r.digest {
		outcome = fault(InternalError, "a file that the call uses changed while it was judged").Under(j.Judge)
	}
	entry.Verdict, entry.DeferReason, entry.Answers = outcome.Verdict, string(outcome.Cause), opinion.Answers
	r.review.Judgments = append(r.review.Judgments, entry)
	if outcome.Cause.Failure() && (health.Defers == 0 || health.Recovered) {
		r.warn(fmt.Sprintf("the %s judge failed (%s): %s; `stile judge test` says more", j.Name, outcome.Cause, outcome.Reason))
	}
	return outcome
}

func (r *reviewer) opinion(ctx context.Context, j Judge, health Health, entry *effect.Judgment) (opinion Opinion) {
	defer func() {
		if fail := recover(); fail != nil {
			opinion = fault(InternalError, fmt.Sprint(fail))
		}
	}()
	d := r.dossier
	if j.Guidance {
		trusted := r.Trusted || r.Caller.TrustsProject != nil && r.Caller.TrustsProject()
		guidance, err := dossier.Guidance(r.System, r.Workspace, r.Call.Dir, r.Caller.Guidance, trusted)
		if err != nil {
			return fault(GuidanceFailed, err.Error())
		}
		d.Guidance = guidance
	}
	if !j.Quick() {
		d.AddMessages(r.Caller.Conversation)
	}
	d.Describe(entry)
	question := j.Question(&d)
	answers, key := Cache{r.file("answers")}, textfile.Name(question.Key+r.digest)
	if cached, ok := answers.Get(key); ok {
		entry.Cached = true
		return cached
	}
	if health.BreakerSeconds > 0 && d.Call.Dropped == "" {
		return fault(BreakerOpen, fmt.Sprintf("it failed %d times in a row, and rests for %ds", health.Strikes, health.BreakerSeconds))
	}
	opinion = j.Ask(ctx, question)
	r.warnUnsaved(answers.Put(key, opinion))
	return opinion
}

// conclude turns the last judge's verdict into the review's outcome or objection.
func (r *reviewer) conclude(o Outcome) {
	settle := func(action effect.Action, kind effect.NoteKind, detail string) {
		r.review.Outcome = &effect.Outcome{Action: action, By: effect.ByJudge, Note: effect.Note{Kind: kind, Detail: detail}}
	}
	switch {
	case o.Verdict == Allow:
		r.warnUnsaved(r.blocks().clear())
		settle(effect.Allow, effect.JudgeAllowed, o.Reason)
	case o.Verdict == Defer && o.Cause == DenyCapped:
		r.review.Objection = effect.Note{Kind: effect.JudgeAdvises, Detail: o.Reason}
	case o.Verdict == Defer:
	case o.Cause.Failure():
		settle(effect.Deny, effect.JudgeFailed, string(o.Cause))
	case r.Settings.MayAsk() && r.countBlock():
		r.review.Objection = effect.Note{Kind: effect.JudgeObjects, Detail: o.Reason}
	case o.Cause != "":
		settle(effect.Deny, effect.JudgeUnsure, o.Reason)
	default:
		settle(effect.Deny, effect.JudgeBlocked, o.Reason)
	}
}

func (r *reviewer) blocks() logFile[time.Time] { return logFile[time.Time]{r.file("blocks"), 4 << 10} }

// countBlock counts a block, and reports whether there are now enough in a row to ask a person.
func (r *reviewer) countBlock() bool {
	limit := r.Settings.BlocksBeforeAsking
	if len(r.blocks().read(""))+1 < limit {
		r.warnUnsaved(r.blocks().add(time.Now()))
		return false
	}
	r.warnUnsaved(r.blocks().clear())
	return true
}

// firstTime reports whether this is the session's first call with that name.
func (r *reviewer) firstTime(name string) bool {
	marks := logFile[time.Time]{r.file(name), 4 << 10}
	return len(marks.read("")) == 0 && marks.add(time.Now()) == nil
}

func (p Panel) file(name string) string {
	if p.Folder == "" {
		return ""
	}
	return p.Folder + "/judge-" + name + ".jsonl"
}

func (r *reviewer) warn(message string) {
	r.review.Warnings = append(r.review.Warnings, message)
}

// warnUnsaved tells the user of a record that could not be written. The verdict stands without it.
func (r *reviewer) warnUnsaved(err error) {
	if err != nil {
		r.warn("the judge's records cannot be kept: " + err.Error())
	}
}
