package effect

// Judgment is one judge's entry on a call. It holds sizes and hashes of what
// the judge was shown, and never the text.
type Judgment struct {
	Judge string `json:"judge"` // "llm" or "quick"
	Model string `json:"model,omitempty"`
	// Verdict is "allow", "deny" or "defer", after the judge's settings were applied.
	Verdict string `json:"verdict"`
	// DeferReason says why the model did not settle the call. It stays set when
	// the settings turn that into a denial.
	DeferReason string `json:"deferReason,omitempty"`
	// Called is false if no request was sent, and Cached if an earlier answer was used.
	Called    bool  `json:"modelCalled"`
	Cached    bool  `json:"cached,omitempty"`
	LatencyMS int64 `json:"latencyMs,omitempty"`

	Context  Evidence   `json:"context,omitzero"` // the call itself
	Messages Evidence   `json:"messages,omitzero"`
	Guidance []Evidence `json:"guidance,omitempty"`
	Scripts  []Evidence `json:"scripts,omitempty"`
	// Answers are the quick judge's probabilities.
	Answers *Answers `json:"answers,omitempty"`
}

// Evidence identifies a text that a judge was shown, or that was left out.
type Evidence struct {
	Path  string `json:"path,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
	Hash  string `json:"hash,omitempty"` // the first 12 digits of its SHA-256
	// Dropped says why the judge did not get it.
	Dropped string `json:"dropped,omitempty"`
}

// Answers are how likely the quick judge finds each thing.
type Answers struct {
	Reversible float64 `json:"reversible"`
	Contained  float64 `json:"contained"`
	// Hazards are a list, likeliest first, since a key such as credential_access would be redacted.
	Hazards []Chance `json:"hazards"`
}

// Chance is the probability of one hazard, or of "none".
type Chance struct {
	Hazard      string  `json:"hazard"`
	Probability float64 `json:"p"`
}

// Conversation gives a judge what the user has asked of the agent. It is read
// only for a call that reaches the LLM judge.
type Conversation interface {
	// UserMessages returns what the user typed, oldest first: never the agent's
	// text, a tool's result or a notice. It fails unless it can return them all,
	// because a missing message may be the one that forbids the call.
	UserMessages() ([]string, error)
}
