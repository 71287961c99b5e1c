package pi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/display"
)

// maxLate is room for answers that nobody awaits, which must not hide a hang-up behind them.
const maxLate = 16

var errHungUp = errors.New("pi stopped waiting")

// Talk reads an event from the first line of in, and ends with its reply as a line
// on out. Before that it may write requests, each answered by a line on in. A person
// may take any time, so only the end of in or of ctx cuts a wait short.
func (h Host) Talk(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, host.MaxEvent)
	lines.Scan()
	event := []byte(lines.Text())

	var last []byte
	if json.Valid(event) {
		ext := &extension{out: out, answers: make(chan gjson.Result, maxLate)}
		go func() {
			ext.listen(ctx, lines)
			hangUp(errHungUp)
		}()
		last = h.answerOrRefuse(ctx, event, ext)
	} else {
		last = h.Refuse(nil, errors.New("the event is not a line of JSON within the limit of 32 MB"))
	}
	_, err := out.Write(append(last, '\n'))
	return err
}

func (h Host) answerOrRefuse(ctx context.Context, event []byte, ext *extension) (last []byte) {
	defer func() {
		if fault := recover(); fault != nil {
			last = h.Refuse(event, fmt.Errorf("internal error: %v", fault))
		}
	}()
	last, err := answer(ctx, event, ext)
	if err != nil {
		return h.Refuse(event, err)
	}
	return last
}

// An extension is the other end of a talk. It takes one request at a time.
type extension struct {
	out     io.Writer
	answers chan gjson.Result
	asked   int
}

func (x *extension) listen(ctx context.Context, lines *bufio.Scanner) {
	for lines.Scan() && json.Valid(lines.Bytes()) {
		select {
		case x.answers <- gjson.Parse(lines.Text()):
		case <-ctx.Done():
			return
		}
	}
}

// ask returns the value of the answer, which is absent for a dismissed dialog.
func (x *extension) ask(ctx context.Context, kind string, about any) (gjson.Result, error) {
	if x == nil {
		return gjson.Result{}, errors.New("this needs pi's extension")
	}
	encoded, err := json.Marshal(about)
	if err != nil {
		return gjson.Result{}, err
	}
	x.asked++
	id := strconv.Itoa(x.asked)
	if _, err := x.out.Write(append(host.Object(nil).Text("type", kind).Text("id", id).Add("about", encoded), '\n')); err != nil {
		return gjson.Result{}, err
	}
	for {
		select {
		case <-ctx.Done():
			return gjson.Result{}, context.Cause(ctx)
		case answer := <-x.answers:
			if answer.Get("id").Str != id { // late, for a request that timed out
				continue
			}
			if failure := answer.Get("error"); failure.Exists() {
				return gjson.Result{}, errors.New(failure.String())
			}
			return answer.Get("value"), nil
		}
	}
}

// An option is an entry of a list or of the completions.
type option struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

func offer(value, label, description string) option {
	return option{value, display.Line(label), display.Line(description)}
}

// pick returns the value of the option that the user picks, or "" for none.
// The cursor starts on the option whose value is current.
func (x *extension) pick(ctx context.Context, title []string, options []option, current string) (string, error) {
	picked, err := x.ask(ctx, "pick", struct {
		Title   []string `json:"title"`
		Options []option `json:"options"`
		Current string   `json:"current"`
	}{shown(title...), options, current})
	return picked.Str, err
}
