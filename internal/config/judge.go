package config

import (
	"strings"
	"time"
)

// Judges says which models may settle a call under review.
type Judges struct {
	Mode JudgeMode
	// BlocksBeforeAsking is which block in a row goes to a person. With 0, none does.
	BlocksBeforeAsking int
	// ContextBudget is the size in bytes of the longest call that is judged.
	ContextBudget int
	// Debug keeps the models' raw replies.
	Debug      bool
	LLM, Quick Judge
}

// JudgeMode is who judges.
type JudgeMode string

// The modes.
const (
	JudgeOff     JudgeMode = "off"
	JudgeLLM     JudgeMode = "llm"
	JudgeQuick   JudgeMode = "quick"
	QuickThenLLM JudgeMode = "quick-then-llm"
)

// Judge is one judge's table. There is no default server, so that nothing is
// sent to an address that the user has not written.
type Judge struct {
	Name                  string // "llm" or "quick", as the table is named
	API                   API
	BaseURL, Proxy, Model string
	KeyEnv, KeyCommand    string
	Timeout               time.Duration
	Verdicts              Verdicts
	DenyOnError           bool
	Guidance              bool

	// Only for the LLM judge.
	Instructions, ReasoningEffort string
	// Only for the quick judge.
	Allow         Thresholds
	DenyThreshold float64
}

// Quick reports whether the judge answers in probabilities.
func (j Judge) Quick() bool { return j.Name == "quick" }

// Reachable reports whether the judge has a server, or needs none.
func (j Judge) Reachable() bool { return j.BaseURL != "" || j.API == Host }

// API is the language that a judge's server speaks.
type API string

// The APIs.
const (
	OpenAI    API = "openai"
	Anthropic API = "anthropic"
	SystemOne API = "systemone"
	Host      API = "host" // no server: the agent lends a model of its own
)

// Verdicts are the answers that a judge may give.
type Verdicts string

// The choices.
const (
	AllowDenyDefer Verdicts = "allow-deny-defer"
	AllowDefer     Verdicts = "allow-defer"
	AllowDeny      Verdicts = "allow-deny"
)

// Thresholds are the least probabilities at which the quick judge allows a call.
type Thresholds struct {
	Reversible float64 `json:"reversible"`
	Contained  float64 `json:"contained"`
	NoHazard   float64 `json:"noHazard"`
}

const (
	// hostTimeout is the LLM judge's default if it is a host's model, which may
	// be a large one that a new process has to reach.
	hostTimeout = 30 * time.Second
	// maxTimeout lets both judges run out before a hook does.
	maxTimeout = 4 * time.Minute
)

// DefaultJudges returns the settings that hold where no file speaks.
func DefaultJudges() Judges {
	const timeout = 5 * time.Second
	return Judges{
		Mode: JudgeOff, BlocksBeforeAsking: 2, ContextBudget: 8192,
		LLM: Judge{Name: "llm", API: OpenAI, Timeout: timeout, Verdicts: AllowDenyDefer, Guidance: true},
		Quick: Judge{Name: "quick", API: SystemOne, Timeout: timeout, Verdicts: AllowDefer, Guidance: true,
			Allow: Thresholds{0.8, 0.8, 0.8}, DenyThreshold: 0.9},
	}
}

// InLine returns the judges that the mode runs, in order. A quick judge in
// front of the LLM judge can only allow, whatever its table says.
func (j Judges) InLine() []Judge {
	switch j.Mode {
	case JudgeLLM:
		return []Judge{j.LLM}
	case JudgeQuick:
		return []Judge{j.Quick}
	case QuickThenLLM:
		j.Quick.Verdicts, j.Quick.DenyOnError = AllowDefer, false
		return []Judge{j.Quick, j.LLM}
	default:
		return nil
	}
}

// MayAsk reports whether a run of blocks goes to a person. It never does where the last judge may neither defer nor fail to one.
func (j Judges) MayAsk() bool {
	line := j.InLine()
	neverWaits := len(line) > 0 && line[len(line)-1].Verdicts == AllowDeny && line[len(line)-1].DenyOnError
	return j.BlocksBeforeAsking > 0 && !neverWaits
}

// Overruled says which settings the mode ignores, or is empty.
func (j Judges) Overruled() string {
	if j.Mode != QuickThenLLM || j.InLine()[0] == j.Quick {
		return ""
	}
	return "in mode quick-then-llm the quick judge always runs with verdicts allow-defer and on_error defer"
}

// JudgeChoices returns the values of a key that has a fixed few.
func JudgeChoices(key string) []string {
	switch key[strings.LastIndex(key, ".")+1:] {
	case "mode":
		return []string{string(JudgeOff), string(JudgeLLM), string(JudgeQuick), string(QuickThenLLM)}
	case "api":
		if strings.HasSuffix(key, "quick.api") {
			return []string{string(SystemOne), string(Host)}
		}
		return []string{string(OpenAI), string(Anthropic), string(Host)}
	case "verdicts":
		return []string{string(AllowDenyDefer), string(AllowDefer), string(AllowDeny)}
	case "on_error":
		return []string{"defer", "deny"}
	}
	return nil
}
