//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stile/stile/internal/testkit/fixture"
)

// told is where the page says what became of a request.
const told = ".outcome, #recent"

func TestPageSaysWhatHappenedWhileItWasAway(t *testing.T) {
	d, b := openPage(t)
	b.do("resize", chromedp.EmulateViewport(1100, 500))
	ids := d.queue(b, 3)
	b.run("scrollTo(0, 1e6)")
	d.stop()
	b.until("#offline", `([e]) => e && e.getBoundingClientRect().top >= 0`, "")
	d.stile("approvals", "deny", ids[0])
	d.stile("approvals", "approve", ids[1])
	d.stile("approvals", "expire", "--older-than", "0")
	d.listen()
	for _, words := range []string{"Denied elsewhere", "Approved elsewhere. No call has used that yet.", "Nobody answered"} {
		b.sees(told, words)
	}
	d.judgeShell("touch ../1")
	b.sees(told, "and the call went ahead")
}

func TestPageSaysThatTheServerHangs(t *testing.T) {
	d := newMachine(t).serve("5m")
	var hung atomic.Bool
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: d.address})
		r.Out.Host = r.In.Host
	}}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !hung.Load() {
			proxy.ServeHTTP(mutedWriter{w, &hung}, r)
			return
		}
		<-t.Context().Done()
	}))
	t.Cleanup(front.Close)
	b := openBrowser(t, front.URL+"/#token="+d.token)
	d.queue(b, 1)
	hung.Store(true)
	b.click(".approve")
	b.sees("#toast", "The server does not reply.")
	b.sees("#offline", "No connection")
}

// A mutedWriter drops what is written while its server hangs.
type mutedWriter struct {
	http.ResponseWriter
	hung *atomic.Bool
}

func (w mutedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w mutedWriter) Write(data []byte) (int, error) {
	if w.hung.Load() {
		return len(data), nil
	}
	return w.ResponseWriter.Write(data)
}

func TestPageSaysThatAChangedCallDidNotUseItsApproval(t *testing.T) {
	d, b := openPage(t)
	wait := d.hook("1", "dontAsk", "git reset --hard")
	b.awaitCards("git reset --hard")
	fixture.At(t, d.project).Put("more work", "README.md")
	b.click(".approve")
	b.sees(told, "The approval had no effect: the call had changed")
	b.awaitCards("git reset --hard")
	b.click(".card:not(.settled) button.deny")
	if verdict, reason := wait(); verdict != "deny" {
		t.Errorf("the call got %s: %s", verdict, reason)
	}
}

func (d *desk) plan(text string) string { return d.ask("stile plan submit <<'END'\n" + text + "\nEND") }

func TestPageClosesAPlanThatANewerOneReplaces(t *testing.T) {
	d, b := openPage(t)
	d.stile("mode", "plan")
	first := d.plan("First.")
	b.lists(".plan", "First.")
	second := d.plan("Second.")
	b.sees(told, "Closed: the agent has sent a newer plan.")
	d.wantAnswer(first, "expired", "")
	d.wantAnswer(second, "pending", "")
}

func TestSigningOutEndsEveryTab(t *testing.T) {
	d, b := openPage(t)
	tab, closeTab := chromedp.NewContext(b.tab)
	defer closeTab()
	other := browser{t, tab}
	if err := chromedp.Do(tab, chromedp.Navigate(strings.TrimSpace(d.stile("token", "--url")))); err != nil {
		t.Fatal(err)
	}
	other.sees("#no-requests", "")
	other.click("#sign-out")
	other.do("be signed out", chromedp.WaitVisible(chromedp.ID("login")))
	b.do("be signed out too", chromedp.WaitVisible(chromedp.ID("login")))
}

func TestPageShowsAChangeInItsFile(t *testing.T) {
	d, b := openPage(t)
	files := fixture.At(t, d.home)
	files.Put("top\n"+strings.Repeat("old\n", 6)+"end", "outside/list.txt")
	files.Put(`{"cells":[{"id":"c1","source":["train()"]}]}`, "outside/book.ipynb")
	d.judge("Edit", fmt.Sprintf(`{"file_path":"%s/outside/list.txt","old_string":"old","new_string":"new","replace_all":true}`, d.home))
	b.until(".diff .added", `(all, want) => all.map((e) => e.dataset.line + e.textContent).join() === want`, "2+new,3+new,4+new,5+new,6+new,7+new")
	b.sees(".diff", " top")
	d.judge("NotebookEdit", fmt.Sprintf(`{"notebook_path":"%s/outside/book.ipynb","cell_id":"c1","edit_mode":"delete","new_source":""}`, d.home))
	b.lists(card(2, ".removed"), "-train()")
	d.judge("Write", fmt.Sprintf(`{"file_path":"%s/.env","content":"A=1\n"}`, d.project))
	b.sees(card(3, ".hunk"), "overwrites all that the file holds")
}

func TestPageShowsAllThatIsAtStakeAndWhoAsks(t *testing.T) {
	d, b := openPage(t)
	for n := range 12 {
		fixture.At(t, d.project).Put("work", fmt.Sprintf("drafts/%02d.md", n))
	}
	d.ask("rm -r drafts")
	b.lists(".loss summary", "and 9 more")
	b.click(".loss summary")
	b.sees(".loss code", "drafts/11.md")

	d.api(http.MethodPost, "check", fmt.Sprintf(`{"command":"rm -r ../outside","cwd":%q,"session":"two","waitMs":0}`, d.project))
	b.sees(card(2, ".loss"), "may be the only copy")
	b.lists(".session", "one|two")
}

const samplePlan = "# Move the cache\n\n3. Read **first**\n   - a [link](https://example.com)\n4. Then:\n   ```sh\n   # no heading\n   make\n   ```\n\n" +
	"| file | change |\n|---|---|\n| `a.go` | <img src=x> |\n\n<script>alert(1)</script>"

func TestPageLaysOutAPlan(t *testing.T) {
	d, b := openPage(t)
	d.stile("mode", "plan")
	d.plan(samplePlan)
	b.lists(".plan h3", "Move the cache")
	b.lists(".plan ol[start='3'] ul li", "a link (https://example.com)")
	b.lists(".plan li pre", "# no heading\nmake\n")
	b.lists(".plan td", "file|change|a.go|<img src=x>")
	b.sees(".plan > pre", "<script>alert(1)</script>")
	b.until(".plan", `([plan]) => !plan.querySelector("a, img, script")`, "")
}
