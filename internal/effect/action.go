package effect

import (
	"fmt"
	"slices"
)

// Action is what happens to a call. The zero value refuses, and a smaller
// action is a stricter one, so min picks the strictest.
type Action uint8

// The five actions, strictest first.
const (
	Deny   Action = iota // never runs, in any mode
	Ask                  // a person decides
	Review               // stile could not clear it; the sandbox, a judge or a person decides
	Notify               // runs, and the user is told
	Allow                // runs
)

var actionNames = [...]string{"deny", "ask", "review", "notify", "allow"}

func (a Action) String() string { return actionNames[a] }

// Runs reports whether the call goes ahead with nobody asked.
func (a Action) Runs() bool { return a >= Notify }

// Asks reports whether the call is left to be settled by somebody else.
func (a Action) Asks() bool { return a == Ask || a == Review }

// Risk returns the risk level that goes with the action.
func (a Action) Risk() Risk {
	return [...]Risk{Critical, High, High, Medium, Low}[a]
}

// MarshalText implements [encoding.TextMarshaler].
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Action) UnmarshalText(text []byte) error {
	i := slices.Index(actionNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("%q is not an action: use allow, notify, review, ask or deny", text)
	}
	*a = Action(i)
	return nil
}

// Risk grades a call for people and for other systems.
type Risk string

// The risk levels.
const (
	Low      Risk = "low"
	Medium   Risk = "medium"
	High     Risk = "high"
	Critical Risk = "critical"
)

// Action returns what happens by default to a tool that declares the risk.
func (r Risk) Action() Action {
	switch r {
	case Low:
		return Allow
	case Medium:
		return Notify
	case High:
		return Ask
	default:
		return Deny
	}
}

// Mode shifts every decision of a session or workspace. The zero value is unset.
type Mode string

// The modes.
const (
	Normal   Mode = "normal"
	ReadOnly Mode = "read-only" // all but reads is denied
	Planning Mode = "plan"      // read-only until a person approves a plan
	Voice    Mode = "voice"     // all but reads asks
	Bypass   Mode = "bypass"    // review and ask become allow
)

// Modes returns every mode.
func Modes() []Mode { return []Mode{Normal, ReadOnly, Planning, Voice, Bypass} }

// OnlyReads reports whether the mode forbids changes.
func (m Mode) OnlyReads() bool { return m == ReadOnly || m == Planning }
