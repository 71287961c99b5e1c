package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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

// Case is a call as the rules decided it.
type Case struct {
	Call     effect.Call
	Decision effect.Decision
	// Findings are the effects as analysis left them.
	Findings []effect.Effect
	// Digest identifies the call with the files that it runs and sends, as they are now.
	Digest func() string
}

// A hearing is one case before the panel.
type hearing struct {
	Panel
	Case
	digest  string
	dossier dossier.Dossier
}

// Review returns the decision as the judges leave it. Any but [effect.Review] comes back untouched.
func (p Panel) Review(ctx context.Context, c Case) effect.Decision {
	line := InLine(p.System, p.Settings)
	if c.Decision.Action != effect.Review || len(line) == 0 {
		return c.Decision
	}
	h := hearing{p, c, c.Digest(), dossier.Of(c.Call, p.Workspace, c.Decision.Effects, p.Settings.ContextBudget)}
	h.dossier.Scripts = dossier.Scripts(p.System, c.Findings)
	if overruled := p.Settings.Overruled(); overruled != "" && h.firstTime("overruled") {
		h.warn(overruled)
	}
	var outcome Outcome
	for _, judge := range line {
		if outcome = h.before(ctx, judge.Borrowing(c.Call.Host, c.Call.Models)); outcome.Verdict != Defer {
			break
		}
	}
	return h.settled(outcome)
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
	h.Decision.Judgments = append(h.Decision.Judgments, entry)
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
		d.Hear(h.Call.Conversation)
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

// settled words the outcome. The rule and the risk stay, to say why there was a question.
func (h *hearing) settled(o Outcome) effect.Decision {
	d := &h.Decision
	switch {
	case o.Verdict == Allow:
		h.keep(h.blocks().clear())
		d.Action, d.By, d.Reason = effect.Allow, effect.ByJudge, sentence("The judge allowed this", o.Reason)
		if i := slices.IndexFunc(d.Effects, func(e effect.Effect) bool { return e.Action == effect.Notify }); i >= 0 {
			e := &d.Effects[i]
			d.Action, d.Reason = effect.Notify, fmt.Sprintf("%s It would also %s. [%s]", d.Reason, cmp.Or(e.Detail, e.Rule.Info().Would, "be notified"), e.Rule)
		}
	case o.Verdict == Defer && o.Cause == DenyCapped:
		d.Reason = sentence("The judge advises against this", o.Reason) + " " + d.Reason
	case o.Verdict == Defer:
	case o.Cause.Failure():
		d.Action, d.By = effect.Deny, effect.ByJudge
		d.Reason = fmt.Sprintf("The judge failed (%s), so nothing has judged this call. Retry later or take another route.", o.Cause)
	case h.lastBlock():
		d.Reason = sentence("The judge objects, and leaves this to the user", o.Reason) + " " + d.Reason
	case o.Cause != "":
		d.Action, d.By, d.Reason = effect.Deny, effect.ByJudge, sentence("The judge could not confirm that this is safe", o.Reason)+" "+d.Reason
	default:
		d.Action, d.By = effect.Deny, effect.ByJudge
		d.Reason = fmt.Sprintf("%s Find a safe route, or ask the user. [%s]", sentence("The judge blocked this", o.Reason), d.Rule)
	}
	return *d
}

func sentence(opening, reason string) string {
	if reason == "" {
		return opening + "."
	}
	return opening + ": " + strings.TrimSuffix(reason, ".") + "."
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
	h.Decision.Warnings = append(slices.Clip(h.Decision.Warnings), message)
}

// keep tells the user of a record that could not be written. The verdict stands without it.
func (h *hearing) keep(err error) {
	if err != nil {
		h.warn("the judge's records cannot be kept: " + err.Error())
	}
}
