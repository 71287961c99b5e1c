package effect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/display"
)

// maxQuote is how many bytes of one command a reason shows.
const maxQuote = 160

// Reason is why a call is decided as it is. It is put in words here alone, for one of two
// readers: the agent, who needs a way forward, or a person, who needs to know what Yes gives away.
type Reason struct {
	Rule  Rule
	Cause Cause
	// Besides completes "it would …" for each other part that a Yes lets run, and that no grant or sandbox covers.
	Besides []string
	// Notes are what settling has added, oldest first.
	Notes []Note
	// Also is an effect that the user must be told of, in a call that nobody has looked at.
	Also *Verdict
}

// Cause is the part of a call that decided it, with its consequence and the way forward.
type Cause struct {
	When     string   // the condition that leads to it
	Commands []string // the scripts and tasks that lead to it, and last the command itself
	Would    string   // completes "it would …"
	Object   string   // what that concerns, with the punctuation that leads to it
	Advice   string
	Held     bool // a team's policy requires the action
}

// Note is one thing that happened as a call was settled.
type Note struct {
	Kind NoteKind
	// Who is a person on a team's server, and Detail the words that the kind calls for.
	Who, Detail string
	// Request and Page are a question's id, and the address of the team's inbox.
	Request, Page string
	Mode          Mode
}

// NoteKind says what a [Note] reports. The zero value is no note.
type NoteKind uint8

// These kinds lead up to the rest of the reason.
const (
	Denied NoteKind = iota + 1
	DeniedBefore
	NotAsked
	TeamUnreachable
	Unanswered
	Expired
	PlanRejected
	NoSandbox
	NotUndoable
	JudgeAdvises
	JudgeObjects
	JudgeUnsure

	// These take the place of all that was said before them.
	Approved
	ApprovedBefore
	Granted
	JudgeAllowed
	JudgeFailed

	// So do these, but for the rule's id.
	NotJudged
	Confined
	ConfinedReadOnly
	OwnJobsOnly
	OwnServer
	SecretsHidden
	NotConfinable
	JudgeBlocked
	Unsaved
	PlanUnclear
	PlanPending
)

// Yes is what an approval of a call gives away.
type Yes struct {
	// Grants are made for the session, and Covers says that they are all that is in question.
	Grants []Grant
	Covers bool
	// Unconfined says that code runs outside the sandbox.
	Unconfined bool
}

// Question words the reason for a person.
func (r Reason) Question(yes Yes) string {
	r.Cause.Advice = ""
	text := strings.TrimSuffix(r.String(), " "+r.tag())
	if len(r.Besides) > 0 {
		text += " The call would also " + strings.Join(r.Besides, "; and ") + "."
	}
	var lets []string
	for _, g := range yes.Grants {
		lets = append(lets, g.Lets())
	}
	granted := strings.Join(lets, "; and ")
	if yes.Unconfined {
		text += " Yes runs it outside the sandbox, with the network, your secrets and your home folder."
	}
	scope := "this session"
	if slices.Contains(yes.Grants, UnconfinedTools) {
		scope = "this project"
	}
	switch {
	case yes.Covers && len(r.Notes) == 0:
		text = "Let the agent " + granted + "? Yes allows that for " + scope + "."
	case granted != "":
		text += " For " + scope + ", Yes also lets the agent " + granted + "."
	}
	return text + " " + r.tag()
}

func (r Reason) tag() string { return "[" + string(r.Rule) + "]" }

// String words the reason for the agent.
func (r Reason) String() string {
	var sentences []string
	tag := r.tag()
	rest := []string{r.Cause.sentences(), tag}
	for _, note := range slices.Backward(r.Notes) {
		sentences = append(sentences, note.sentences())
		if note.Kind >= NotJudged {
			rest = []string{tag}
			break
		}
		if note.Kind >= Approved {
			rest = nil
			break
		}
	}
	if v := r.Also; v != nil {
		rest = append(rest, "It would also "+cmp.Or(v.Detail, v.Rule.Info().Would, "do what a rule of the user's watches for")+". ["+string(v.Rule)+"]")
	}
	return strings.Join(append(sentences, rest...), " ")
}

func (c Cause) sentences() string {
	var text strings.Builder
	if c.When != "" {
		text.WriteString("If " + c.When + ", ")
	}
	for i, command := range c.Commands {
		if i > 0 {
			text.WriteString(" → ")
		}
		text.WriteString(quoted(command))
	}
	text.WriteString(" would " + c.Would + c.Object + ".")
	if c.Advice != "" {
		text.WriteString(" " + c.Advice)
	}
	if c.Held {
		text.WriteString(" The team's policy requires this.")
	}
	return text.String()
}

func quoted(command string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(command), "\n")
	if rest != "" {
		first += " …"
	}
	return "`" + display.Clip(first, maxQuote) + "`"
}

func (n Note) sentences() string {
	const needsApproval = "This needs the user's approval, and "
	who := cmp.Or(n.Who, "The user")
	switch n.Kind {
	case Approved:
		return n.saying(who + " approved this")
	case Denied:
		return n.saying(who + " denied this")
	case ApprovedBefore:
		return "The user has allowed this before."
	case Granted:
		return "The user has let the agent " + n.Detail + "."
	case DeniedBefore:
		return n.saying("The user has denied this for good")
	case NotAsked:
		return needsApproval + "the user has chosen not to be asked."
	case TeamUnreachable:
		return "This needs approval, and the team's server cannot be asked now. Go on with other work, and try again later."
	case Unanswered:
		approval := "the user runs `stile approvals approve " + n.Request + "`"
		if n.Page != "" {
			approval = "it is approved at " + n.Page
		}
		return needsApproval + "nobody has answered request " + n.Request + " yet. Once " + approval + ", the same call will run once. Go on with other work meanwhile."
	case Expired:
		if n.Detail != "" {
			return "Request " + n.Request + " is closed: " + n.Detail + "."
		}
		return needsApproval + "request " + n.Request + " expired with no answer."

	case JudgeAllowed:
		return n.because("The judge allowed this")
	case JudgeBlocked:
		return n.because("The judge blocked this") + " Find a safe route, or ask the user."
	case JudgeAdvises:
		return n.because("The judge advises against this")
	case JudgeObjects:
		return n.because("The judge objects, and leaves this to the user")
	case JudgeUnsure:
		return n.because("The judge could not confirm that this is safe")
	case JudgeFailed:
		return "The judge failed (" + n.Detail + "), so nothing has judged this call. Retry later or take another route."

	case Confined:
		return "It runs confined, and `stile undo` can take it back."
	case SecretsHidden:
		return "It runs with the secret hidden."
	case OwnServer:
		return "The server there is this session's own, and runs confined."
	case ConfinedReadOnly:
		return "It runs confined, with the workspace read-only."
	case OwnJobsOnly:
		return "Its signals can reach only the jobs that this session started."
	case NoSandbox:
		return "It cannot run confined; `stile doctor` says why."
	case NotConfinable:
		return "In " + string(n.Mode) + " mode unknown code runs only confined, and this call cannot be. Use plain commands that read. " + n.Detail
	case NotUndoable, Unsaved:
		return n.because("It cannot be undone")

	case PlanPending:
		return "The agent's plan needs approval before it changes anything."
	case PlanRejected:
		return n.saying("The user rejected your last plan")
	case PlanUnclear:
		return "The plan's text must be plain to see, in a call that does nothing else: `stile plan submit <<'END'`, the plan, `END`."
	default:
		return "stile could not judge this call: " + n.Detail + ". " + GuardError.Info().Advice
	}
}

// saying ends a sentence with the person's own words, if there are any.
func (n Note) saying(opening string) string {
	if n.Detail == "" {
		return opening + "."
	}
	return opening + `, saying: "` + n.Detail + `".`
}

func (n Note) because(opening string) string {
	if n.Detail == "" {
		return opening + "."
	}
	return opening + ": " + strings.TrimSuffix(n.Detail, ".") + "."
}
