package guard_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/approval"
	"github.com/stile/stile/internal/state/store"
)

func always(allow bool, scope store.Scope) approval.Reply {
	return approval.Reply{Approve: allow, Reason: "Not today", Remember: &approval.Remember{Scope: scope}}
}

// teach answers the call's question, and uses up the answer so that only its memories remain.
func (d desk) teach(call stile.Call, reply approval.Reply) {
	d.t.Helper()
	id := d.asks(call)
	d.answer(id, reply)
	_, err := d.store.Claim(d.t.Context(), id, rand.Text())
	must(d.t, errors.Join(err, d.store.Heard(d.t.Context(), id)))
}

func (d desk) recalls(call stile.Call, action stile.Action, reason string) {
	d.t.Helper()
	settled(d.t, d.judge(call), action, effect.ByMemory, reason)
}

func (d desk) tool(name, input string) stile.Call {
	return stile.Call{Session: "a", Dir: d.sys.Home + "/project", Tool: name, Input: json.RawMessage(input)}
}

func in(session string, call stile.Call) stile.Call {
	call.Session = session
	return call
}

func TestScopes(t *testing.T) {
	for scope, reach := range map[store.Scope]int{store.InSession: 1, store.InProject: 2, store.Global: 3} {
		t.Run(string(scope), func(t *testing.T) {
			d := newDesk(t)
			call := d.tool("mcp__tracker__close", "{}")
			d.teach(call, always(true, scope))
			d.judge(in("elsewhere", shell(d.sys.Home+"/other", "ls"))) // pins another workspace
			for i, session := range []string{"a", "b", "elsewhere"} {
				if i < reach {
					d.recalls(in(session, call), stile.Allow, "")
				} else {
					d.asks(in(session, call))
				}
			}
		})
	}
}

func TestOnlyASessionsOwnAnswersEndWithIt(t *testing.T) {
	d := newDesk(t)
	call, lasting := d.shell(outside), d.shell("sudo true")
	d.teach(call, always(true, store.InSession))
	d.teach(in("b", call), always(true, store.InSession))
	d.teach(lasting, always(false, store.InProject))
	must(t, d.guard.End(t.Context(), "a"))
	d.asks(call)
	d.recalls(in("b", call), stile.Allow, "")
	d.recalls(lasting, stile.Deny, "Not today")
}

func TestARememberedDenialBeatsANarrowerApproval(t *testing.T) {
	d := newDesk(t)
	d.teach(d.shell(outside), always(true, store.InSession))
	d.teach(in("b", d.shell(outside)), always(false, store.Global))
	d.recalls(d.shell(outside), stile.Deny, "")
}

func TestWhatMakesACallAskAgain(t *testing.T) {
	for name, c := range map[string]struct{ command, file, text string }{
		"a changed script":        {"python3 scripts/report.py", "scripts/report.py", "print(2)"},
		"a changed nested script": {"sh scripts/outer.sh", "scripts/inner.sh", outside + " # reworded"},
		"a changed task":          {"make stamp", "Makefile", "stamp:\n\t" + outside + "\n\ttrue"},
		"a rebuilt program":       {"./tool", "tool", "\x7fELF\x00two"},
		"a changed upload":        {"curl -d @README.md https://example.com", "README.md", "other text"},
		"a larger loss":           {"git reset --hard", "src/util.go", "// more work"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.Put("print(1)", "project/scripts/report.py")
			d.Put("sh scripts/inner.sh", "project/scripts/outer.sh")
			d.Put(outside, "project/scripts/inner.sh")
			d.Put("\x7fELF\x00one", "project/tool")
			d.Put("stamp:\n\t"+outside, "project/Makefile")
			call := d.shell(c.command)
			d.teach(call, always(true, store.Global))
			d.Put("unrelated", "project/build/new.o")
			d.recalls(call, stile.Allow, "")
			d.Put(c.text, "project/"+c.file)
			d.asks(call)
		})
	}
}

func TestOnlyMeaningfulInputCounts(t *testing.T) {
	d := newDesk(t)
	call := d.shell("sudo true")
	d.teach(call, always(true, store.Global))
	call.Input = json.RawMessage(`{"command":"sudo true","description":"Try again"}`)
	d.recalls(call, stile.Allow, "")
	call.Dir += "/src"
	d.asks(call)

	d.teach(d.tool("close", `{"id":1,"as":{"a":1,"b":2}}`), always(true, store.Global))
	d.recalls(d.tool("close", `{"as": {"b":2, "a":1}, "id":1}`), stile.Allow, "")
	d.asks(d.tool("close", `{"id":2,"as":{"a":1,"b":2}}`))

	write := stile.Call{Dir: call.Dir, Tool: "write", Op: stile.OpWrite, Path: "~/outside/a.txt", Changes: []stile.Change{{New: "one\n"}}}
	d.teach(write, always(true, store.Global))
	write.Changes[0].New = "two\n"
	if r, err := d.store.Request(t.Context(), d.asks(write)); r.Operation.Diff != "@@ overwrites the file\n@@ -1,1 +1,1 @@\n-only copy\n+two\n" {
		t.Errorf("the diff is %q, %v", r.Operation.Diff, err)
	}
}

func (d desk) byPath(answers map[string]effect.PathAnswer) approval.Reply {
	reply := approve
	for path, answer := range answers {
		reply.Paths = append(reply.Paths, effect.PathReply{Path: d.sys.Expand(path), Answer: answer})
	}
	return reply
}

func TestOneDeniedPathRefusesTheCallAndTheOtherAnswersHold(t *testing.T) {
	d := newDesk(t)
	call := d.shell("touch ~/outside/a ~/other/a ~/Pictures/a ~/Downloads/a")
	d.answer(d.asks(call), d.byPath(map[string]effect.PathAnswer{
		"~/outside": effect.AlwaysAllowPath, "~/other/a": effect.AllowPath, "~/Pictures/a": effect.DenyPath,
	}))
	settled(t, d.judge(call), stile.Deny, effect.ByPerson, "Not "+d.sys.Home+"/Pictures/a")
	d.recalls(d.shell("touch ~/outside/deep/b"), stile.Allow, "")
	d.asks(d.shell("touch ~/other/a"))
	d.asks(d.shell("touch ~/outside-too"))
	d.asks(d.shell("touch ~/outside/b && sudo true"))
	d.asks(in("b", d.shell("touch ~/outside/b")))

	never := d.byPath(map[string]effect.PathAnswer{"~/Downloads/a": effect.AlwaysDenyPath})
	never.Reason = "That is mine"
	d.teach(call, never)
	d.recalls(d.shell("touch ~/outside/b ~/Downloads/a/b"), stile.Deny, "That is mine")
	d.recalls(d.shell("rm -r ~/Downloads"), stile.Deny, "That is mine")
}

func TestAPathThatIsAlwaysDeniedIsClosedToReadsToo(t *testing.T) {
	d := newDesk(t)
	d.teach(d.shell("touch ~/Documents/old/b"), d.byPath(map[string]effect.PathAnswer{"~/Documents/old": effect.AlwaysAllowPath}))
	d.teach(d.shell("touch ~/Documents/b"), d.byPath(map[string]effect.PathAnswer{"~/Documents": effect.AlwaysDenyPath}))
	for _, command := range []string{"cat ~/Documents/a.txt", "ls ~/Documents", "cd docs-link", "find ~", "echo ~/Documents/*", "frob ~/Documents/new"} {
		d.recalls(d.shell(command), stile.Deny, "")
	}
	d.recalls(d.shell("touch ~/Documents/old/c"), stile.Allow, "")
	for _, call := range []stile.Call{d.shell("cat ~/Documents/old/a.txt ~/other/a.txt"), d.shell("ls ~"), in("b", d.shell("ls ~/Documents"))} {
		settled(t, d.judge(call), stile.Allow, "", "")
	}
}

func TestLeaveForAPathCoversOnlyItsPlace(t *testing.T) {
	d := newDesk(t)
	d.configure("[paths]\noutside_read = 'ask'\nprotected = ['~/outside/kept/settings']")
	d.Put("text", "outside/kept/settings")
	d.Link("../other", "outside/link")
	d.teach(d.shell("cat ~/other/a.txt"), d.byPath(map[string]effect.PathAnswer{"~/other": effect.AlwaysAllowPath}))
	d.teach(d.shell(outside), d.byPath(map[string]effect.PathAnswer{"~/outside": effect.AlwaysAllowPath}))
	d.recalls(d.shell("cat ~/outside/a.txt ~/other/b.txt"), stile.Allow, "")
	d.recalls(d.shell("npm install left-pad && "+outside), stile.Notify, "add left-pad")
	for _, command := range []string{"touch ~/other/b.txt", "touch ~/outside/link/b.txt", "touch ~/outside/kept/settings", "rm -r ~/outside/kept"} {
		d.asks(d.shell(command))
	}
}

func TestAToolCanBeRememberedAsAWhole(t *testing.T) {
	d := newDesk(t)
	whole := always(true, store.InProject)
	whole.Remember.WholeTool = true
	d.teach(d.tool("mcp__box__run", `{"n":1}`), whole)
	call := d.tool("mcp__box__run", `{"n":2}`)
	d.recalls(call, stile.Allow, "")
	d.asks(d.tool("mcp__box__stop", `{"n":2}`))

	hazard, namesake := call, call
	hazard.Command, namesake.App = "sudo true", "another"
	d.asks(hazard)
	d.asks(namesake)
	if _, err := approval.Answer(t.Context(), d.store, d.asks(d.shell(outside)), whole); !errors.Is(err, approval.ErrBadReply) {
		t.Errorf("remembering the whole shell got %v", err)
	}
}

func TestNoAnswerLiftsADenial(t *testing.T) {
	d := newDesk(t)
	whole, tool := always(true, store.Global), d.tool("mcp__box__run", "{}")
	whole.Remember.WholeTool = true
	d.teach(tool, whole)
	d.teach(d.shell("sudo true"), always(true, store.Global))
	d.answer(d.asks(d.shell("sudo false")), approve)
	d.teach(d.shell(outside), d.byPath(map[string]effect.PathAnswer{"~": effect.AlwaysAllowPath}))

	d.configure("[override]\n'run.sudo' = 'deny'\n[tools]\n'mcp__box__*' = 'critical'")
	want(t, d.judge(tool), stile.Deny, effect.DeclaredRisk)
	want(t, d.judge(d.shell("sudo true")), stile.Deny, effect.RunSudo)
	want(t, d.judge(d.shell("sudo false")), stile.Deny, effect.RunSudo)
	want(t, d.judge(d.shell("touch ~/.ssh/config")), stile.Deny, effect.SecretPath)
}

// Only a review goes to the sandbox or the judge.
func TestAQuestionThatAPersonHasIsNoLongerAReview(t *testing.T) {
	d := newDesk(t)
	call := d.tool("mcp__box__run", "{}")
	id := d.asks(call)
	d.Put("", ".config/stile/config.toml")
	want(t, d.judge(call), stile.Ask, effect.UnknownTool)
	want(t, d.judge(in("b", call)), stile.Review, effect.UnknownTool)

	keepAsking := always(true, store.Global)
	keepAsking.Remember.KeepAsking = true
	d.answer(id, keepAsking)
	_, err := d.store.Claim(t.Context(), id, rand.Text())
	must(t, err)
	want(t, d.judge(in("b", call)), stile.Ask, effect.UnknownTool)
}
