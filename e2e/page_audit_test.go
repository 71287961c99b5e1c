//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/stile/stile/internal/sys/textfile"
)

// history writes a journal of calls from noon yesterday, and more from now.
func (m machine) history() {
	now := time.Now()
	noon := time.Date(now.Year(), now.Month(), now.Day()-1, 12, 0, 0, 0, time.Local)
	for i, c := range []struct {
		at                                     time.Time
		host, dir, tool, subject, action, rule string
	}{
		{noon, "codex", "/shop/api", "Bash", "sudo true", "deny", "run.sudo"},
		{noon, "codex", "/shop", "Bash", "ls", "allow", "run.known"},
		{noon, "claude", "/shopping", "Read", "key.pem", "deny", "secret.path"},
		{now, "codex", "/blog", "Bash", "sudo id", "deny", "run.sudo"},
		{now, "claude", "/blog", "Write", "/notes/a", "ask", "path.outside.write"},
		{now, "claude", "/blog", "Write", "/notes/b", "ask", "path.outside.write"},
	} {
		head := fmt.Sprintf(`{"v":1,"time":%q,"session":"%s-1","call":"%d",`, c.at.UTC().Format(time.RFC3339), c.host, i)
		lines := head + fmt.Sprintf(`"host":%q,"dir":%q,"tool":%q,"subject":%q,"action":%q,"rule":%q,"risk":"low","reason":"Reason number%d."}`+"\n",
			c.host, c.dir, c.tool, c.subject, c.action, c.rule, i)
		if c.subject == "/notes/a" {
			lines += head + `"succeeded":true}` + "\n"
		}
		m.must(textfile.Append(m.state()+"/journal/"+c.at.UTC().Format(time.DateOnly)+".jsonl", []byte(lines)))
	}
}

const subjects = ".entry summary code"

func TestPageFindsWhatCodexWasRefusedYesterday(t *testing.T) {
	m := newMachine(t)
	m.history()
	b := m.serve("5m").open()
	b.press("2")
	b.lists(".entry:nth-child(-n+2) .notes", "claude · Write · has not run · blog|claude · Write · then ran · blog")
	b.choose("[name=host]", "codex")
	b.choose("[name=permissionDecision]", "deny")
	b.lists(subjects, "sudo id|sudo true")
	b.click("#yesterday")
	b.lists(subjects, "sudo true")
	b.do("reload", chromedp.Reload())
	b.lists(subjects, "sudo true")
	b.until("[name=host]", `([field]) => field.value === "codex"`, "")

	for _, c := range [][3]string{
		{"project", "/shop", "ls|sudo true"}, {"tool", "Read", "key.pem"}, {"rule", "run.known", "ls"},
		{"session", "codex-1", "sudo id|ls|sudo true"}, {"q", "number3 RUN.sudo", "sudo id"},
	} {
		b.click("#times [href='#audit']")
		b.lists("#page", "6 of 6")
		b.typeIn("#filters [name="+c[0]+"]", c[1])
		b.lists(subjects, c[2])
	}

	b.click("#times [href='#audit']")
	b.choose("#period", "24")
	b.until(".bar", `(all) => all.length === 30`, "")
	b.click(".bar:nth-last-child(2)")
	b.lists(subjects, "key.pem|ls|sudo true")
}

func TestPageKeepsItsPlaceInTheAuditWhileEntriesArrive(t *testing.T) {
	d, b := openPage(t)
	for i := range 52 {
		d.judgeShell(fmt.Sprint("echo ", i))
	}
	b.press("2")
	b.lists("#page", "50 of 52")
	b.click(".entry summary") // which holds the list still
	d.judgeShell("echo late")
	b.click("#older")
	b.lists(subjects, "echo 1|echo 0")
	b.click("#newer")
	b.lists(".entry:first-child summary code", "echo late")
}

func TestPageSumsUpAWeekAndASession(t *testing.T) {
	m := newMachine(t)
	m.history()
	b := m.serve("5m").open()
	b.press("4")
	b.lists(".figures li", "6calls judged|2ran, 1 with no question|3stopped|2asked")
	b.lists(".ranking li", "2run.sudosudo id|1secret.pathkey.pem|2path.outside.write/notes/b")
	b.click(".ranking a")
	b.lists(subjects, "sudo id|sudo true")
	b.click(".entry summary")
	b.click(".entry[open] [href*=session]")
	b.click("#sum-up")
	b.lists(".figures strong", "3|1|2|0")
}
