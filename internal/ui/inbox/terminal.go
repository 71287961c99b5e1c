package inbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// In raw mode these arrive as keys, not as a signal and the end of input.
const ctrlC, ctrlD = 0x03, 0x04

// Terminal is the [Keyboard] of a real terminal. It is raw only while it waits for a key.
type Terminal struct {
	in *os.File
	// reading holds a read that outlasts the wait that began it, or is nil.
	reading chan input
}

type input struct {
	text string
	err  error
}

// NewTerminal fails unless in is a terminal.
func NewTerminal(in *os.File) (*Terminal, error) {
	if !term.IsTerminal(int(in.Fd())) {
		return nil, errors.New("the inbox needs a terminal: in a script, use `stile approvals`")
	}
	return &Terminal{in: in}, nil
}

// Key implements [Keyboard]. Several bytes at once are an arrow key or a paste, and come back as 0.
func (t *Terminal) Key(ctx context.Context, notBefore time.Time) (key byte, err error) {
	cooked, err := term.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, term.Restore(int(t.in.Fd()), cooked)) }()
	for {
		switch text, err := t.read(ctx); {
		case err != nil:
			return 0, err
		case len(text) != 1:
			return 0, nil
		case text[0] == ctrlC || text[0] == ctrlD:
			return 0, ErrQuit
		case time.Now().After(notBefore):
			return text[0], nil
		default:
			return 0, ErrTooSoon
		}
	}
}

// Line implements [Keyboard]. The terminal does the editing.
func (t *Terminal) Line(ctx context.Context) (string, error) {
	text, err := t.read(ctx)
	return strings.TrimSpace(text), err
}

func (t *Terminal) read(ctx context.Context) (string, error) {
	if t.reading == nil {
		t.reading = make(chan input, 1)
		go func(read chan<- input) {
			buffer := make([]byte, 4096) // the longest line that a terminal edits
			n, err := t.in.Read(buffer)
			read <- input{string(buffer[:n]), err}
		}(t.reading)
	}
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case got := <-t.reading:
		t.reading = nil
		if errors.Is(got.err, io.EOF) {
			return "", ErrQuit
		}
		return got.text, got.err
	}
}
