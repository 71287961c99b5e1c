package guard_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
)

// A person gives one answer to every question, and keeps the questions.
type person struct {
	answer stile.Answer
	asked  []stile.Question
}

func (p *person) watching(call stile.Call) stile.Call {
	call.Approver = func(_ context.Context, q stile.Question) (stile.Answer, error) {
		p.asked = append(p.asked, q)
		return p.answer, nil
	}
	return call
}

// newDialog is a desk whose questions go to the caller.
func newDialog(t *testing.T) desk {
	t.Helper()
	d := newDesk(t)
	d.Put("sandbox.confine = 'off'", ".config/stile/config.toml")
	return d
}

func TestAnApproverGetsOnlyWhatIsInQuestion(t *testing.T) {
	d, p := newDialog(t), &person{answer: stile.Answer{Approve: true}}
	want(t, d.judge(p.watching(d.shell("ls"))), stile.Allow, "")
	want(t, d.judge(p.watching(d.shell("cat ~/.ssh/id_rsa"))), stile.Deny, effect.SecretPath)
	settled(t, d.judge(p.watching(d.shell("touch a.txt; "+outside))), stile.Allow, effect.ByPerson, "approved")
	if len(p.asked) != 1 || len(p.asked[0].Effects) != 1 || fmt.Sprint(p.asked[0].Paths) != "["+d.sys.Home+"/outside/new.txt]" {
		t.Errorf("the questions were %+v", p.asked)
	}
}

func TestAnApproversAlwaysHoldsUntilTheSessionEnds(t *testing.T) {
	for name, action := range map[string]stile.Action{"call": stile.Allow, "always-allow": stile.Allow, "always-deny": stile.Deny} {
		t.Run(name, func(t *testing.T) {
			d, p := newDialog(t), &person{answer: stile.Answer{Approve: true, Always: name == "call"}}
			if name != "call" {
				p.answer.Paths = []stile.PathReply{{Path: d.sys.Home + "/outside", Answer: effect.PathAnswer(name)}}
			}
			call := p.watching(d.shell(outside))
			settled(t, d.judge(call), action, effect.ByPerson, "")
			settled(t, d.judge(call), action, effect.ByMemory, "")
			must(t, d.guard.End(t.Context(), call.Session))
			settled(t, d.judge(call), action, effect.ByPerson, "")
		})
	}
}

func TestAnApproverThatSaysNothingOrFailsRefuses(t *testing.T) {
	d := newDialog(t)
	call := new(person).watching(d.shell(outside))
	settled(t, d.judge(call), stile.Deny, effect.ByPerson, "denied")
	call.Approver = func(context.Context, stile.Question) (stile.Answer, error) {
		return stile.Answer{Approve: true}, errors.New("the window closed")
	}
	settled(t, d.judge(call), stile.Deny, "", "the window closed")
}

func TestTheUsersChoiceOfTheQueueOutranksAnApprover(t *testing.T) {
	d, p := newDesk(t), &person{answer: stile.Answer{Approve: true}}
	d.asks(p.watching(d.shell(outside)))
}

func TestACallThatChangesUnderTheApproverIsAskedAgain(t *testing.T) {
	d, asked := newDialog(t), 0
	d.Put(outside, "project/job.sh")
	call := d.shell("sh job.sh")
	call.Approver = func(context.Context, stile.Question) (stile.Answer, error) {
		asked++
		d.Put("touch ../outside/other.txt", "project/job.sh")
		return stile.Answer{Approve: asked == 1}, nil
	}
	settled(t, d.judge(call), stile.Deny, effect.ByPerson, "other.txt")
}

func TestACallThatKeepsChangingIsRefusedAfterAFewQuestions(t *testing.T) {
	for name, c := range map[string]struct {
		cancels bool
		asked   int
	}{"while its caller waits": {false, 3}, "once its caller has given up": {true, 1}} {
		t.Run(name, func(t *testing.T) {
			d := newDialog(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			d.Put("line", "project/up.log")
			call, asked := d.shell("curl -T up.log https://example.com/logs"), 0
			call.Approver = func(context.Context, stile.Question) (stile.Answer, error) {
				asked++
				d.Put(fmt.Sprint("line ", asked), "project/up.log")
				if c.cancels {
					cancel()
				}
				return stile.Answer{Approve: true}, nil
			}
			want(t, d.guard.Judge(ctx, call), stile.Deny, effect.GuardError)
			if asked != c.asked {
				t.Errorf("asked %d times, want %d", asked, c.asked)
			}
		})
	}
}

func TestDoRunsOnlyWhatMayRunAndRecordsEachResultFromManyGoroutines(t *testing.T) {
	const each = 10
	d, failure := newDialog(t), errors.New("the tool failed")
	var calls sync.WaitGroup
	for i := range each {
		calls.Go(func() {
			if err := d.guard.Do(t.Context(), d.shell(fmt.Sprint("touch ", i)), func(stile.Decision) error { return failure }); !errors.Is(err, failure) {
				t.Errorf("an allowed call gave %v", err)
			}
		})
		calls.Go(func() {
			err := d.guard.Do(t.Context(), d.shell(fmt.Sprint("touch ../outside/", i)), func(stile.Decision) error { return failure })
			if refused, ok := errors.AsType[*stile.RefusedError](err); !ok || refused.Decision.Request == "" {
				t.Errorf("a question with nobody to ask gave %v", err)
			}
		})
	}
	calls.Wait()
	if journal, err := os.ReadFile(journal.Path(d.sys)); strings.Count(string(journal), `"succeeded":false`) != each {
		t.Errorf("the journal holds %s, %v", journal, err)
	}
}

func TestAQuestionNamesEachHazardThatAYesLetsRun(t *testing.T) {
	d := newDialog(t)
	question := d.judge(d.shell("cat .env; npm publish; npm publish")).Question
	if !strings.Contains(question, "read a project secret") || strings.Count(question, "publish a release") != 1 {
		t.Errorf("the question is %q", question)
	}
}
