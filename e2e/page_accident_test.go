//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// queue leaves some requests, and waits until the page takes answers to them.
func (d *desk) queue(b browser, count int) (ids []string) {
	d.t.Helper()
	var commands []string
	for n := range count {
		commands = append(commands, fmt.Sprint("touch ../", n))
		ids = append(ids, d.ask(commands[n]))
	}
	b.awaitCards(strings.Join(commands, "|"))
	return ids
}

func (d *desk) wantPending(ids ...string) {
	d.t.Helper()
	time.Sleep(glance) // for an answer that should not be on its way
	for _, id := range ids {
		d.wantAnswer(id, "pending", "")
	}
}

func TestPageTakesNoSentenceForShortcuts(t *testing.T) {
	d, b := openPage(t)
	ids := d.queue(b, 3)
	b.press("d" + "No, ")
	d.api(http.MethodPost, "approvals/"+ids[0]+"/deny", "")
	b.sees(".outcome", "Denied elsewhere")
	b.press("make a branch" + kb.Enter)
	b.sees("#toast", "settled already")
	d.wantPending(ids[1:]...)

	b.press(kb.Escape + "j")
	b.glance()
	b.press("make a branch") // in no field at all
	b.sees("#toast", "Keys are ignored while you type")
	d.wantPending(ids[1:]...)

	b.press(kb.Escape + "xD" + "No, ")
	d.api(http.MethodPost, "approvals/"+ids[1]+"/deny", "")
	b.lists("#batch-reason", "") // the field has gone
	b.press("just jar a branch")
	d.wantPending(ids[2])
	if memories := d.api(http.MethodGet, "memories", "").Get("data"); len(memories.Array()) > 0 {
		t.Errorf("it remembered %s", memories)
	}
}

func TestPageTakesEnterForADenialOnlyInAReason(t *testing.T) {
	d, b := openPage(t)
	ids := d.queue(b, 2)
	for _, control := range []string{"[value=allow]", "[value=always-allow]", ".pick", "#pick-all"} {
		b.click(control)
		time.Sleep(glance)
		b.press(kb.Enter)
	}
	d.wantPending(ids...)
}

func TestPageMovesNothingUnderThePointer(t *testing.T) {
	for _, width := range []int64{1100, 360} {
		d, b := openPage(t)
		b.do("resize", chromedp.EmulateViewport(width, 1400))
		ids := d.queue(b, 3)
		before := b.places(".approve")
		b.doubleClick(".card button.deny")
		b.sees(".outcome", "Denied, so the call is refused.")
		d.wantPending(ids[1:]...)
		d.api(http.MethodPost, "approvals/"+ids[1]+"/approve", "")
		b.sees(".outcome", "Approved elsewhere")
		d.stop()
		b.sees("#offline", "No connection")
		if after := b.places(".approve"); !slices.Equal(after, before) {
			t.Errorf("the buttons moved from %v to %v", before, after)
		}
	}
}

func TestPageAnswersOnlyWhatIsInView(t *testing.T) {
	d, b := openPage(t)
	b.do("resize", chromedp.EmulateViewport(1100, 600))
	ids := d.queue(b, 8)
	b.run("scrollTo(0, 1e6)")
	b.press("a")
	b.sees("#toast", "out of view")
	b.click("#pick-all")
	time.Sleep(glance)
	b.click("#batch-approve")
	b.sees("#toast", "you have not seen")
	d.wantPending(ids...)
}

func TestPageSaysWhenAnAnswerCameTooSoon(t *testing.T) {
	d, b := openPage(t)
	ids := d.queue(b, 2)
	d.api(http.MethodPost, "approvals/"+ids[0]+"/deny", "")
	b.awaitCards("touch ../1")
	b.run(`document.querySelector("#clear").click(); document.querySelector(".card .approve").click()`)
	b.sees("#toast", "only just come up")
	d.wantPending(ids[1])
}

func TestPageForgetsOneMemoryAndTakesThatBack(t *testing.T) {
	d, b := openPage(t)
	d.configure("paths.outside_read = 'ask'")
	for command, path := range map[string]string{"cat ../outside/a.txt": "/outside", "touch ../other/a": "/other"} {
		d.api(http.MethodPost, "approvals/"+d.ask(command)+"/approve", fmt.Sprintf(`{"paths":[{"path":%q,"answer":"always-allow"}]}`, d.home+path))
	}
	b.press("3")
	b.sees(".memory", "Allows only reading in and under "+d.home+"/outside")
	b.sees(".memory", "Allows reading and changes that lose nothing in and under "+d.home+"/other")
	b.doubleClick(".forget")
	b.lists(".memory .tag", "forgotten|allowed")
	b.do("reload", chromedp.Reload())
	b.lists(".memory .tag", "allowed|forgotten")
	b.doubleClick(".restore:enabled")
	b.lists(".memory .tag", "allowed|allowed")
	b.press("2")
	b.lists(".entry:nth-child(-n+2) .tag", "restored|forgotten")
}
