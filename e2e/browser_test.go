//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const patience = 30 * time.Second

// A browser is a tab of Chromium. It finds elements by CSS selector, and waits
// for what it is told to see. A script error in the page fails the test.
type browser struct {
	t   *testing.T
	tab context.Context
}

func openBrowser(t *testing.T, url string) browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("run e2e/install.sh first: %v", err)
	}
	process, quit := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.WindowSize(1100, 1400), chromedp.StartTimeout(2*patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	tab, closeTab := chromedp.NewContext(process)
	messages, heard := chromedp.Console(tab), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err != nil {
				return // the tab has closed
			}
			if message.IsException() || message.Source == "security" {
				t.Errorf("the page says: %s", message)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); quit(); <-heard })
	b := browser{t, tab}
	b.do("open the page", chromedp.Navigate(url))
	return b
}

func (b browser) do(what string, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

// until waits for a JavaScript function of the elements that match, and of text, to be true.
func (b browser) until(selector, predicate, text string) {
	b.t.Helper()
	_, err := chromedp.Run(b.tab, chromedp.PollFunction[bool](
		`(selector, text) => (`+predicate+`)([...document.querySelectorAll(selector)].filter((e) => e.checkVisibility()), text)`,
		chromedp.WithPollingArgs(selector, text), chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience)))
	if err != nil {
		shown, _ := chromedp.Run(b.tab, chromedp.Evaluate[string]("document.body.innerText")) // only a help
		b.t.Fatalf("%s never met %s with %q: %v\n%s", selector, predicate, text, err, shown)
	}
}

func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.until(selector, `(all, text) => all.some((e) => e.textContent.includes(text))`, text)
}

// lists waits until the texts of the elements that match, joined by "|", are want.
func (b browser) lists(selector, want string) {
	b.t.Helper()
	b.until(selector, `(all, want) => all.map((e) => e.textContent).join("|") === want`, want)
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do("click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// press sends each character with its key, as a keyboard does. chromedp sends it
// apart, where a shortcut cannot keep it from being typed.
func (b browser) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(b.tab, input.DispatchKeyEvent, *event); err != nil {
				b.t.Fatalf("press %q: %v", key, err)
			}
		}
	}
}

// doubleClick clicks twice at the place where an element is at first.
func (b browser) doubleClick(selector string) {
	b.t.Helper()
	at := b.places(selector)[0]
	for range 2 {
		b.do("click "+selector, chromedp.MouseClickXY(at[0], at[1]))
		time.Sleep(150 * time.Millisecond) // as a hand does, which leaves the page time to change
	}
}

// places returns the middle of each element that matches.
func (b browser) places(selector string) [][2]float64 {
	b.t.Helper()
	places, err := chromedp.Run(b.tab, chromedp.Evaluate[[][2]float64](fmt.Sprintf(
		`[...document.querySelectorAll(%q)].map((e) => e.getBoundingClientRect()).map((r) => [r.x + r.width / 2, r.y + r.height / 2])`, selector)))
	if err != nil {
		b.t.Fatal(err)
	}
	return places
}

// run evaluates JavaScript, and then waits until the page has drawn what it did.
func (b browser) run(script string) {
	b.t.Helper()
	b.until("body", `() => { `+script+`; return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(() => drawn(true)))) }`, "")
}

func (b browser) typeIn(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.press(text)
}

func (b browser) choose(selector, value string) {
	b.t.Helper()
	b.do("choose "+value, chromedp.SetValue(chromedp.CSS(selector), value))
}
