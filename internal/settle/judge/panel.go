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

// A hearing is one case before the panel.
type hearing struct {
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
	h := hearing{Panel: p, Case: c, digest: c.Digest(), dossier: dossier.Of(c.Call, p.Workspace, c.Verdicts, p.Settings.ContextBudget)}
	h.dossier.Scripts = dossier.Scripts(p.System, c.Effects)
	if overruled := p.Settings.Overruled(); overruled != "" && h.firstTime("overruled") {
		h.warn(overruled)
	}
	var outcome Outcome
	for _, judge := range line {
		outcome = h.before(ctx, judge.Borrowing(c.Call.Host, c.Caller.Models))
		if outcome.Verdict != Defer {
			break
		}
	}
	h.conclude(outcome)
	return h.review
}

// before puts the case to one judge, and adds that judge's entry.
func (h *hearing) before(ctx context.Context, j Judge) Outcome {
	entry := effect.Judgment{Judge: j.Name, Model: j.modelName()}
	health := j.Health(h.Call.Session)
	opinion := h.opinion(ctx, j, health, &entry)
	if !entry.Cached {
		entry.Called, entry.LatencyMS = opinion.Called, opinion.LatencyMS
		h.keep(j.note(h.Call.Session, health, opinion))
	}
	outcome := opinion.Under(j.Judge)
	if outcome.Verdict == Allow && h.Digest() != h.digest {
		outcome = fault(InternalError, "a file that the call uses changed while it was judged").Under(j.Judge)
	}
	entry.Verdict, entry.DeferReason, entry.Answers = outcome.Verdict, string(outcome.Cause), opinion.Answers
	h.review.Judgments = append(h.review.Judgments, entry)
	if outcome.Cause.Failure() && (health.Defers == 0 || health.Recovered) {
		h.warn(fmt.Sprintf("the %s judge failed (%s): %s; `stile judge test` says more", j.Name, outcome.Cause, outcome.Reason))
	}
	return outcome
}

func (h *hearing) opinion(ctx context.Context, j Judge, health Health, entry *effect.Judgment) (opinion Opinion) {
	defer func() {
		if fail := recover(); fail != nil {
			opinion = fault(InternalError, fmt.Sprint(fail))
		}
	}()
	d := h.dossier
	if j.Guidance {
		var err error
		if d.Guidance, err = dossier.Guidance(h.System, h.Workspace, h.Call, h.Trusted); err != nil {
			return fault(GuidanceFailed, err.Error())
		}
	}
	if !j.Quick() {
		d.Hear(h.Caller.Conversation)
	}
	d.Describe(entry)
	question := j.Pose(&d)
	answers, key := Cache{h.file("answers")}, textfile.Name(question.Key+h.digest)
	if opinion, entry.Cached = answers.Get(key); entry.Cached {
		return opinion
	}
	if health.BreakerSeconds > 0 && d.Call.Dropped == "" {
		return fault(BreakerOpen, fmt.Sprintf("it failed %d times in a row, and rests for %ds", health.Strikes, health.BreakerSeconds))
	}
	opinion = j.Ask(ctx, question)
	h.keep(answers.Put(key, opinion))
	return opinion
}

// conclude turns the last judge's verdict into the review's outcome or objection.
func (h *hearing) conclude(o Outcome) {
	settle := func(action effect.Action, kind effect.NoteKind, detail string) {
		h.review.Outcome = &effect.Outcome{Action: action, By: effect.ByJudge, Note: effect.Note{Kind: kind, Detail: detail}}
	}
	switch {
	case o.Verdict == Allow:
		h.keep(h.blocks().clear())
		settle(effect.Allow, effect.JudgeAllowed, o.Reason)
	case o.Verdict == Defer && o.Cause == DenyCapped:
		h.review.Objection = effect.Note{Kind: effect.JudgeAdvises, Detail: o.Reason}
	case o.Verdict == Defer:
	case o.Cause.Failure():
		settle(effect.Deny, effect.JudgeFailed, string(o.Cause))
	case h.lastBlock():
		h.review.Objection = effect.Note{Kind: effect.JudgeObjects, Detail: o.Reason}
	case o.Cause != "":
		settle(effect.Deny, effect.JudgeUnsure, o.Reason)
	default:
		settle(effect.Deny, effect.JudgeBlocked, o.Reason)
	}
}

func (h *hearing) blocks() logFile[time.Time] { return logFile[time.Time]{h.file("blocks"), 4 << 10} }

// lastBlock counts a block, and reports whether it is the one that a person gets.
func (h *hearing) lastBlock() bool {
	limit := h.Settings.BlocksBeforeAsking
	if limit == 0 {
		return false
	}
	if len(h.blocks().read(""))+1 < limit {
		h.keep(h.blocks().add(time.Now()))
		return false
	}
	h.keep(h.blocks().clear())
	return true
}

// firstTime reports whether the session has not come by here before.
func (h *hearing) firstTime(name string) bool {
	marks := logFile[time.Time]{h.file(name), 4 << 10}
	return len(marks.read("")) == 0 && marks.add(time.Now()) == nil
}

func (p Panel) file(name string) string {
	if p.Folder == "" {
		return ""
	}
	return p.Folder + "/judge-" + name + ".jsonl"
}

func (h *hearing) warn(message string) {
	h.review.Warnings = append(h.review.Warnings, message)
}

// keep tells the user of a record that could not be written. The verdict stands without it.
func (h *hearing) keep(err error) {
	if err != nil {
		h.warn("the judge's records cannot be kept: " + err.Error())
	}
}
