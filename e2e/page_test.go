//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/journal"
	"github.com/stile/stile/internal/sys/paths"
)

// glance is longer than the page waits before it takes an answer to a new selection.
const glance = 500 * time.Millisecond

func openPage(t *testing.T) (*desk, browser) {
	t.Helper()
	d := newMachine(t).serve("5m")
	return d, d.open()
}

func card(place int, selector string) string {
	return fmt.Sprintf(".card:nth-child(%d) %s", place, selector)
}

func TestPageSignsInAndOut(t *testing.T) {
	d := newMachine(t).serve("5m")
	d.ask("touch ../a")
	b := openBrowser(t, "http://"+d.address)
	b.typeIn("#token", "wrong"+kb.Enter)
	b.sees("#login-fault", "The token is wrong")
	b.press(d.token + kb.Enter)
	b.awaitCards("touch ../a")
	b.do("reload", chromedp.Reload())
	b.awaitCards("touch ../a")

	d.stile("token", "--rotate")
	b.do("be signed out", chromedp.WaitVisible(chromedp.ID("login")))
	b.lists(".card", "")
}

func TestPageShowsLossesAndDiffs(t *testing.T) {
	d, b := openPage(t)
	b.until("body", `() => location.hash === ""`, "") // the link's token is gone
	d.ask("ls && rm docs/plan.md")
	b.lists("mark", "rm docs/plan.md")
	b.sees(".loss", "only copy of 1 file")
	b.lists(".loss code", "docs/plan.md")

	d.judge("Write", fmt.Sprintf(`{"file_path":"%s/outside/a.txt","content":"new text\n"}`, d.home))
	b.lists(".diff .removed", "-only copy")
	b.lists(".diff .added", "+new text")
	b.until("body", `(_, title) => document.title === title`, "(2) stile")
}

func TestPageTakesAnAnswerForEachPath(t *testing.T) {
	d, b := openPage(t)
	id := d.ask("mkdir ../a ../b")
	b.awaitCards("mkdir ../a ../b")
	b.click(".path:nth-child(1) [value=always-allow]")
	b.click(".path:nth-child(2) [value=always-deny]")
	b.sees(".approve:disabled", "Approve")
	b.typeIn(".card [name=reason]", "It is shared."+kb.Enter)
	b.lists("#recent .tag", "denied")

	d.wantAnswer(id, "denied", "Not "+d.home+"/b. It is shared.")
	for command, want := range map[string]string{"touch ../a/new": "allow", "touch ../b/new": "deny"} {
		if got := d.judgeShell(command); got.Get("action").Str != want || got.Get("by").Str != "memory" {
			t.Errorf("%s gets %s", command, got)
		}
	}
}

func TestPageAnswersInBatches(t *testing.T) {
	d, b := openPage(t)
	ids := []string{d.ask("touch ../a"), d.ask("touch ../b"), d.ask("touch ../c"), d.ask("touch ../d")}
	b.awaitCards("touch ../a|touch ../b|touch ../c|touch ../d")
	b.click(card(1, ".pick"))
	b.click(card(3, ".pick"))
	b.click(card(3, "[value=deny]"))
	time.Sleep(glance)
	b.click("#batch-approve")
	b.awaitCards("touch ../b|touch ../d")
	d.wantAnswer(ids[0], "approved", "")
	d.wantAnswer(ids[2], "denied", "Not "+d.home+"/c.")

	b.click("#pick-all")
	late := d.ask("touch ../late")
	b.awaitCards("touch ../b|touch ../d|touch ../late")
	b.typeIn("#batch-reason", "Not today."+kb.Enter)
	b.awaitCards("touch ../late")
	d.wantAnswer(ids[1], "denied", "Not today.")
	d.wantAnswer(ids[3], "denied", "Not today.")
	d.wantAnswer(late, "pending", "")
}

func TestPageWorksByKeyboard(t *testing.T) {
	d, b := openPage(t)
	ids := []string{d.ask("touch ../a"), d.ask("touch ../b"), d.ask("touch ../c"), d.ask("touch ../d")}
	b.awaitCards("touch ../a|touch ../b|touch ../c|touch ../d")
	b.press("jjkr")
	b.glance()
	b.press("a")
	b.awaitCards("touch ../a|touch ../c|touch ../d")
	d.wantAnswer(ids[1], "approved", "")

	b.press("d" + "a bad idea" + kb.Enter) // in a field, keys are text
	b.awaitCards("touch ../a|touch ../d")
	d.wantAnswer(ids[2], "denied", "a bad idea")

	b.press("?a")
	b.sees("#keys", "Approve it")
	b.press(kb.Escape + "3a")
	b.sees(".memory", "touch ../b")
	d.wantAnswer(ids[3], "pending", "")

	b.press(kb.Escape + "1k")
	b.run("")
	b.press("xjx")
	time.Sleep(glance)
	b.press("A")
	b.sees("#no-requests", "Nothing needs you")
	d.wantAnswer(ids[0], "approved", "")
	d.wantAnswer(ids[3], "approved", "")
}

func TestPageNeverTurnsAKeyOnAnotherRequest(t *testing.T) {
	d, b := openPage(t)
	first, second := d.ask("touch ../a"), d.ask("touch ../b")
	b.awaitCards("touch ../a|touch ../b")
	d.api(http.MethodPost, "approvals/"+first+"/deny", "")
	b.awaitCards("touch ../b")
	b.press("a")
	b.sees("#toast", "settled already")
	b.press(kb.Escape + "j")
	b.glance()
	b.press("d" + "Unread." + kb.Enter)
	b.awaitCards("")
	d.wantAnswer(second, "denied", "Unread.")
}

func TestPageShowsHostileTextAsText(t *testing.T) {
	const (
		hostile = "touch '../<img src=x onerror=alert(1)>\u202egpj\x1b[2K\r\u200b\u00a0\U000e0041'"
		shown   = `touch '../<img src=x onerror=alert(1)>\u202egpj\x1b[2K\r\u200b\xa0\U000e0041'`
	)
	d, b := openPage(t)
	obeysNothing := func() {
		t.Helper()
		b.until("main", `([main]) => !main.querySelector("img") && !/[\u202e\x1b\r\u200b\xa0\u{e0041}]/u.test(main.textContent)`, "")
	}
	d.ask(hostile)
	b.awaitCards(shown)
	obeysNothing()
	b.press("rrr" + "d<b>No</b>" + kb.Enter)
	b.lists("#recent code", shown)
	b.press("3")
	b.sees(".memory", shown)
	b.sees(".memory", "<b>No</b>")
	b.press("2")
	b.click(".entry summary")
	b.lists(".entry[open] pre", shown)
	obeysNothing()
}

func TestPageSearchesTheAudit(t *testing.T) {
	d, b := openPage(t)
	for i := range 50 {
		d.judgeShell(fmt.Sprint("echo ", i))
	}
	d.judgeShell("cat ../.ssh/id_rsa")
	b.press("2")
	b.lists("#page", "50 of 51")
	b.sees(".legend li", "51rule")
	b.click("#older")
	b.lists(".entry summary code", "echo 0")

	b.click("#audit-view h2") // the list holds still under the pointer
	b.press("/" + "49 ECHO")
	b.lists(".entry summary code", "echo 49")
	d.judgeShell("echo 490")
	b.lists(".entry summary code", "echo 490|echo 49")

	b.choose("[name=permissionDecision]", "deny")
	b.sees("#entries", "Nothing matches")
	b.press(kb.Escape + "/" + kb.Backspace)
	b.lists(".entry summary code", "cat ../.ssh/id_rsa")
	b.click(".entry summary")
	b.sees(".entry[open]", "secret.path")
}

func TestPageShowsJudgesAndConfinement(t *testing.T) {
	m := newMachine(t)
	sys, err := paths.Current()
	m.must(err)
	m.must(journal.Append(sys, effect.Call{Tool: "Bash"}, effect.Decision{Action: effect.Allow, Confined: true, Judgments: []effect.Judgment{
		{Judge: "quick", Verdict: "defer", DeferReason: "unsure", Answers: &effect.Answers{Reversible: 0.9, Hazards: []effect.Chance{{Hazard: "none", Probability: 0.5}}}},
		{Judge: "llm", Verdict: "allow", Model: "small"},
	}}, effect.Normal))
	b := m.serve("5m").open()
	b.press("2")
	b.sees(".entry summary", "confined")
	b.click(".entry summary")
	b.lists(".entry dd p", "The quick judge passed it on.unsure · reversible 90% · contained 0% · no hazard 50%|The LLM judge allowed it.small")
}

func TestPageLinksACallToItsUndoPoint(t *testing.T) {
	d, b := openPage(t)
	d.ask("rm docs/plan.md")
	d.must(os.Remove(d.project + "/docs/plan.md"))
	b.press("2")
	b.click(".entry summary")
	b.click(".entry[open] [href^='#undo']")
	b.lists("#undo-point pre", "rm docs/plan.md")
	b.lists("#undo-point .effect", "recreatedocs/plan.md")

	b.do("follow an old link", chromedp.Navigate("http://"+d.address+"/?#undo/gone"))
	b.sees("#undo-point", "it may have expired")
}

func TestPageRemembersAToolAndForgetsIt(t *testing.T) {
	d, b := openPage(t)
	d.judge("mcp__notes__add", `{"text":"a"}`)
	b.awaitCards("{\n  \"text\": \"a\"\n}")
	b.click("[name=wholeTool]")
	b.click(".approve")
	b.click("[href='#memories']")
	b.sees(".memory", "Allows any input that holds no hazard to the tool mcp__notes__add")
	if got := d.judge("mcp__notes__add", `{"text":"b"}`); got.Get("action").Str != "allow" {
		t.Errorf("the remembered tool gets %s", got)
	}
	b.click(".memory .forget")
	b.lists(".memory .tag", "forgotten")
	d.judge("mcp__notes__add", `{"text":"c"}`)
	b.lists("#waiting", "1")
}

func TestPageKeepsWhatWasTypedWhileTheServerRestarts(t *testing.T) {
	d, b := openPage(t)
	id := d.ask("touch ../a")
	b.awaitCards("touch ../a")
	b.typeIn(".card [name=reason]", "Later.")
	d.stop()
	b.sees("#offline", "No connection")
	b.press(kb.Enter)
	b.sees("#toast", "got no confirmation")

	d.listen()
	d.ask("touch ../b")
	b.awaitCards("touch ../a|touch ../b")
	b.lists("#offline", "")
	b.press(kb.Enter)
	b.awaitCards("touch ../b")
	d.wantAnswer(id, "denied", "Later.")
}

func TestPageFitsAPhoneInTheDark(t *testing.T) {
	d, b := openPage(t)
	b.do("become a phone", chromedp.EmulateViewport(360, 740))
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	})
	d.must(err)
	b.until("body", `([body]) => getComputedStyle(body).backgroundColor.match(/\d+/g).every((level) => level < 64)`, "")

	long := fmt.Sprintf("touch ../%0200d", 0)
	d.api(http.MethodPost, "approvals/"+d.ask(long+"1")+"/remember", `{"decision":"deny"}`)
	d.ask(long)
	for _, view := range [][2]string{{"1", ".card"}, {"2", ".entry"}, {"3", ".memory"}, {"4", ".ranking"}} {
		b.press(view[0])
		b.sees(view[1], long)
		b.until("button, select, a, pre, .panel", `(all) => all.every((e) => e.getBoundingClientRect().right <= innerWidth)`, "")
	}
}
