package judge

import (
	"cmp"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// The verdicts.
const (
	Allow = "allow"
	Deny  = "deny"
	Defer = "defer"
)

// Cause is why a model did not settle a call.
type Cause string

// The failures, in which nothing judged the call. The on_error setting says whether they defer or deny.
const (
	Timeout         Cause = "timeout"
	CallFailed      Cause = "call-failed"
	BreakerOpen     Cause = "breaker-open"
	ModelUnresolved Cause = "model-unresolved"
	AuthFailed      Cause = "auth-failed"
	GuidanceFailed  Cause = "guidance-load-failed"
	InternalError   Cause = "internal-error"
)

// The doubts, in which the model settled nothing. The verdicts setting says whether they
// defer or deny, as it does for a call that is left out of its dossier.
const (
	ModelVerdict        Cause = "model-verdict"
	NoToolCall          Cause = "no-tool-call"
	UnrecognizedVerdict Cause = "unrecognized-verdict"
	DenyCapped          Cause = "deny-capped"
)

// Failure reports whether the judge itself was out of order.
func (c Cause) Failure() bool {
	switch c {
	case Timeout, CallFailed, BreakerOpen, ModelUnresolved, AuthFailed, GuidanceFailed, InternalError:
		return true
	default:
		return false
	}
}

// Opinion is what came of asking a model, before the judge's settings apply.
type Opinion struct {
	Verdict string          `json:"verdict,omitempty"` // the LLM judge's
	Answers *effect.Answers `json:"answers,omitempty"` // the quick judge's
	// Fault is set if the model gave no verdict or answers.
	Fault Cause `json:"fault,omitempty"`
	// Reason is the model's own, or explains the fault.
	Reason string `json:"reason,omitempty"`
	// Status is that of a server's refusal.
	Status    int   `json:"-"`
	Called    bool  `json:"called"`
	LatencyMS int64 `json:"latencyMs"`
}

func fault(cause Cause, why string) Opinion { return Opinion{Fault: cause, Reason: why} }

// Outcome is a judge's word on a call.
type Outcome struct {
	Verdict string
	Cause   Cause // empty if the verdict is the model's own
	Reason  string
}

// Under applies a judge's thresholds, verdicts and on_error. Only a model's allow allows.
func (o Opinion) Under(judge config.Judge) Outcome {
	verdict, reason := o.Verdict, o.Reason
	if o.Answers != nil {
		verdict, reason = weigh(*o.Answers, judge)
	}
	switch {
	case o.Fault.Failure() && judge.DenyOnError:
		return Outcome{Deny, o.Fault, reason}
	case o.Fault.Failure():
		return Outcome{Defer, o.Fault, reason}
	case o.Fault == "" && verdict == Allow:
		return Outcome{Allow, "", reason}
	case o.Fault == "" && verdict == Deny && judge.Verdicts == config.AllowDefer:
		return Outcome{Defer, DenyCapped, reason}
	case o.Fault == "" && verdict == Deny:
		return Outcome{Deny, "", reason}
	case judge.Verdicts == config.AllowDeny:
		return Outcome{Deny, cmp.Or(o.Fault, ModelVerdict), reason}
	}
	return Outcome{Defer, cmp.Or(o.Fault, ModelVerdict), reason}
}
