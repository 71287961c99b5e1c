package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/store"
	"github.com/stile/stile/internal/sys/display"
)

const (
	maxNote    = 2000 // bytes of a reason for the agent
	maxPreview = 500  // bytes of a call that a memory shows
)

// ErrBadReply is in the chain of each error that is the reply's own fault.
var ErrBadReply = errors.New("bad answer")

// Reply is a person's answer to a request. The zero value denies.
type Reply struct {
	Approve bool
	Reason  string // for the agent
	// Approver is who answers, on a team's server.
	Approver string
	// Paths answer the request's paths one by one. One denied path denies the
	// request, and the "always" answers for the others still hold.
	Paths    []effect.PathReply
	Remember *Remember
	// Grant, with an approval, makes the request's grants for the session or the project.
	Grant store.Scope
}

// Remember says where a reply holds from now on.
type Remember struct {
	Scope store.Scope
	// Owner names another session or project than the request's own.
	Owner string
	// WholeTool covers every call of a tool that stile cannot see into.
	WholeTool bool
	// KeepAsking remembers to ask, even where a wider memory allows.
	KeepAsking bool
}

// Answer settles the request with the id. Too late an answer gets a
// [store.SettledError], unless it only adds a memory to the same answer.
func Answer(ctx context.Context, st *store.Store, id string, reply Reply) (store.Request, error) {
	r, err := st.Request(ctx, id)
	if err != nil {
		return r, err
	}
	answer, err := reply.answerTo(r)
	if err != nil {
		return r, fmt.Errorf("%w: %w", ErrBadReply, err)
	}
	if reply.Remember != nil && r.Status != store.Pending && r.Status != store.Expired && (r.Status == store.Denied) == (answer.Status == store.Denied) {
		return r, st.Second(ctx, r, answer)
	}
	return st.Settle(ctx, id, answer)
}

func (reply Reply) answerTo(r store.Request) (store.Answer, error) {
	if len(reply.Reason) > maxNote {
		return store.Answer{}, fmt.Errorf("the reason is longer than %d bytes", maxNote)
	}
	if r.Kind == string(effect.OpPlan) && reply.Remember != nil {
		return store.Answer{}, errors.New("the answer to a plan cannot be remembered")
	}
	reply.Reason = strings.TrimSpace(reply.Reason)
	answer := store.Answer{Status: store.Denied, Note: reply.Reason, Approver: reply.Approver}
	var denied []string
	for _, p := range reply.Paths {
		memories, err := reply.ofPath(r, p)
		if err != nil {
			return answer, err
		}
		answer.Memories = append(answer.Memories, memories...)
		if p.Answer == effect.DenyPath || p.Answer == effect.AlwaysDenyPath {
			denied = append(denied, p.Path)
		}
	}
	if len(denied) > 0 {
		answer.Note = strings.TrimSpace("Not " + strings.Join(denied, ", ") + ". " + reply.Reason)
	} else if reply.Approve {
		answer.Status = store.Approved
	}
	if answer.Status == store.Denied {
		answer.Memories = slices.DeleteFunc(answer.Memories, func(m store.Memory) bool { return m.Action == effect.Allow && undercuts(m.Key, denied) })
	}
	if reply.Grant != "" && answer.Status == store.Approved {
		grants, err := reply.grants(r)
		if err != nil {
			return answer, err
		}
		answer.Memories = append(answer.Memories, grants...)
	}
	if reply.Remember == nil {
		return answer, nil
	}
	m, err := reply.ofCall(r, answer.Status == store.Approved)
	answer.Memories = append(answer.Memories, m)
	return answer, err
}

// undercuts reports whether an "always allow" of a path could let a denied call run at its
// retry. It cannot if the denial is of other paths, which would still be asked about.
func undercuts(allowed string, denied []string) bool {
	return len(denied) == 0 || slices.ContainsFunc(denied, func(p string) bool { return under(p, allowed) || under(allowed, p) })
}

func under(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

func (reply Reply) grants(r store.Request) (memories []store.Memory, err error) {
	owner, ok := map[store.Scope]string{store.InSession: r.Session, store.InProject: r.Project}[reply.Grant]
	switch {
	case !ok:
		return nil, fmt.Errorf("%q is not a scope for a grant: use session or project", reply.Grant)
	case len(r.Grants) == 0:
		return nil, errors.New("no grant covers this request")
	case owner == "":
		return nil, fmt.Errorf("the request belongs to no %s", reply.Grant)
	}
	for _, asked := range r.Grants {
		m := store.GrantMemory(asked.Grant, reply.Grant, owner, r.Project)
		m.Agent = r.Agent
		memories = append(memories, m)
	}
	return memories, nil
}

// ofPath returns a memory for each question at or under the path that gets an "always".
func (reply Reply) ofPath(r store.Request, p effect.PathReply) (memories []store.Memory, err error) {
	var rules []effect.Rule
	for _, asked := range r.Paths {
		if p.Path != "" && under(asked.Path, p.Path) && !slices.Contains(rules, asked.Rule) {
			rules = append(rules, asked.Rule)
		}
	}
	switch {
	case rules == nil:
		return nil, fmt.Errorf("the request does not ask about the path %q", p.Path)
	case p.Answer == effect.AllowPath, p.Answer == effect.DenyPath:
		return nil, nil
	case p.Answer != effect.AlwaysAllowPath && p.Answer != effect.AlwaysDenyPath:
		return nil, fmt.Errorf("%q is not an answer for a path: use allow, always-allow, deny or always-deny", p.Answer)
	}
	for _, rule := range rules {
		m, err := reply.memory(r, Remember{Scope: store.InSession}, p.Answer == effect.AlwaysAllowPath)
		if err != nil {
			return nil, err
		}
		m.Subject, m.Key, m.Rule = store.OfPath, p.Path, rule
		memories = append(memories, m)
	}
	return memories, nil
}

func (reply Reply) ofCall(r store.Request, allow bool) (store.Memory, error) {
	m, err := reply.memory(r, *reply.Remember, allow)
	m.Subject, m.Key = store.OfCall, r.Digest
	if reply.Remember.WholeTool {
		if r.Kind != store.KindTool {
			return m, fmt.Errorf("%s cannot be remembered as a whole, since stile judges each of its calls", r.ToolID)
		}
		m.Subject, m.Key = store.OfTool, r.ToolID
	}
	return m, err
}

func (reply Reply) memory(r store.Request, where Remember, allow bool) (store.Memory, error) {
	m := store.Memory{ID: uuid.NewString(), Scope: where.Scope, Agent: r.Agent, Preview: display.Clip(r.Preview, maxPreview)}
	switch {
	case !allow:
		m.Action, m.Reason = effect.Deny, reply.Reason
	case where.KeepAsking:
		m.Action = effect.Ask
	default:
		m.Action = effect.Allow
	}
	switch where.Scope {
	case store.Global:
		return m, nil
	case store.InSession:
		m.Owner = cmp.Or(where.Owner, r.Session)
	case store.InProject:
		m.Owner = cmp.Or(where.Owner, r.Project)
	default:
		return m, fmt.Errorf("%q is not a scope: use session, project or global", where.Scope)
	}
	if m.Owner == "" {
		return m, fmt.Errorf("the request belongs to no %s", where.Scope)
	}
	return m, nil
}
