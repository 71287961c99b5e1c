//go:build unix

package inbox

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// rawTerminal is raw from the start, so that keys can be typed before it waits for them.
func rawTerminal(t *testing.T) (terminal *Terminal, press func(string)) {
	t.Helper()
	must := (&person{t: t}).must
	keyboard, line, err := pty.Open()
	must(err)
	t.Cleanup(func() { must(errors.Join(keyboard.Close(), line.Close())) })
	_, err = term.MakeRaw(int(line.Fd()))
	must(err)
	terminal, err = NewTerminal(line)
	must(err)
	return terminal, func(text string) {
		_, err := keyboard.WriteString(text)
		must(err)
	}
}

func TestWhatCountsAsAKey(t *testing.T) {
	for name, c := range map[string]struct {
		typed  string
		glance time.Duration
		key    byte
		err    error
	}{
		"a key":             {typed: "y", key: 'y'},
		"a paste":           {typed: "yes"},
		"an arrow":          {typed: "\x1b[A"},
		"a key too soon":    {typed: "y", glance: time.Hour, err: ErrTooSoon},
		"ctrl-c, even then": {typed: "\x03", glance: time.Hour, err: ErrQuit},
	} {
		terminal, press := rawTerminal(t)
		press(c.typed)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if key, err := terminal.Key(ctx, time.Now().Add(c.glance)); key != c.key || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", name, key, err)
		}
		cancel()
	}
}

func TestAWaitThatIsGivenUpLosesNoInput(t *testing.T) {
	terminal, press := rawTerminal(t)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := terminal.Key(over, time.Time{}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	press(" Not now\n")
	if text, err := terminal.Line(t.Context()); text != "Not now" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
}
