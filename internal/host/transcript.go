package host

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/sys/textfile"
)

// Whole is the length of any transcript.
const Whole = math.MaxInt64

// ErrSubagent is why a subagent's conversation has no messages of the user's.
var ErrSubagent = errors.New("a subagent works on the agent's words, not the user's")

// ErrNoMessages is the error for a transcript in which the user says nothing.
var ErrNoMessages = errors.New("the transcript has no message from the user")

// A Transcript is a conversation in a file where each of the user's messages is one row, which holds Mark.
type Transcript struct {
	Path, Mark string
	// Message returns what the user typed in a row, if it is one of theirs.
	Message func(row gjson.Result) (string, bool)
}

// UserMessages implements [effect.Conversation].
func (t Transcript) UserMessages() (said []string, _ error) {
	for row, err := range Rows(t.Path, Whole, t.Mark) {
		if err != nil {
			return nil, err
		}
		if text, ok := t.Message(row); ok {
			said = append(said, text)
		}
	}
	if len(said) == 0 {
		return nil, ErrNoMessages
	}
	return said, nil
}

// maxRow is the longest row of a transcript, which may hold images.
const maxRow = 64 << 20

// Rows yields the lines of JSON in the last bytes of the file in which an agent
// keeps a conversation, and ends with any fault. If marks are given, it skips the
// rows that hold none, since parsing them would take most of the time.
func Rows(path string, last int64, marks ...string) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		if err := scanRows(path, last, marks, func(row gjson.Result) bool { return yield(row, nil) }); err != nil {
			yield(gjson.Result{}, err)
		}
	}
}

func scanRows(path string, last int64, marks []string, yield func(gjson.Result) bool) error {
	file, err := textfile.OpenRegular(path, os.O_RDONLY)
	if err != nil {
		return errors.New("there is no transcript")
	}
	defer file.Close() //nolint:errcheck // it is only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	start := max(0, info.Size()-last)
	lines := bufio.NewScanner(io.NewSectionReader(file, start, info.Size()-start))
	lines.Buffer(make([]byte, 64<<10), maxRow)
	if start > 0 {
		lines.Scan() // the end of a row
	}
	holds := func(mark string) bool { return bytes.Contains(lines.Bytes(), []byte(mark)) }
	for lines.Scan() {
		switch {
		case len(marks) > 0 && !slices.ContainsFunc(marks, holds):
		case !gjson.ValidBytes(lines.Bytes()):
			return errors.New("a row of the transcript is damaged")
		case !yield(gjson.Parse(lines.Text())):
			return nil
		}
	}
	return lines.Err()
}
