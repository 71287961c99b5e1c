package pi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard/backend"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/ui/slash"
)

// maxLate is room for answers that nobody awaits, which must not hide a hang-up behind them.
const maxLate = 16

var errHungUp = errors.New("pi stopped waiting")

// serveTalk reads an event from the first line of in, and ends with its reply as a line
// on out. Before that it may write requests, each answered by a line on in. A person
// may take any time, so only the end of in or of ctx cuts a wait short.
func serveTalk(ctx context.Context, all func() []*host.Host, in io.Reader, out io.Writer) error {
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
		last = table(all, ext).Respond(ctx, backend.Local{}, event)
	} else {
		last = New(all).Refuse(nil, errors.New("the event is not a line of JSON within the limit of 32 MB"))
	}
	_, err := out.Write(append(last, '\n'))
	return err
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

// A request is what the hook asks of the extension.
type request struct {
	Type  string          `json:"type"`
	ID    string          `json:"id"`
	About json.RawMessage `json:"about"`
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
	if _, err := x.out.Write(append(host.JSON(request{kind, id, encoded}), '\n')); err != nil {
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

// pick returns the value of the option that the user picks, or "" for none.
// The cursor starts on the option whose value is current.
func (x *extension) pick(ctx context.Context, title []string, options []slash.Option, current string) (string, error) {
	picked, err := x.ask(ctx, "pick", struct {
		Title   []string       `json:"title"`
		Options []slash.Option `json:"options"`
		Current string         `json:"current"`
	}{shown(title...), options, current})
	return picked.Str, err
}

// models is the [slash.Registry].
func (h hook) models(ctx context.Context, judge, named string) (models []slash.Model, err error) {
	listed, err := h.extension.ask(ctx, "models", struct {
		Classifiers bool   `json:"classifiers"`
		Named       string `json:"named"`
	}{judge == "quick", named})
	for _, m := range listed.Array() {
		models = append(models, slash.Model{Name: m.Get("name").Str, SignedIn: m.Get("signedIn").Bool()})
	}
	return models, err
}

func (h hook) lent() effect.Models {
	return effect.Models{ChatModel: h.Get("chatModel").Str, Chat: h.chat, Classify: h.classify}
}

func (h hook) chat(ctx context.Context, request effect.ChatRequest) (arguments []string, err error) {
	if request.Model == "" {
		request.Model = h.Get("chatModel").Str
	}
	if err := slash.Registry(h.models).Check(ctx, "llm", request.Model); err != nil {
		return nil, err
	}
	type tool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	calls, err := h.extension.ask(ctx, "chat", struct {
		Model  string `json:"model"`
		System string `json:"system"`
		User   string `json:"user"`
		Tool   tool   `json:"tool"`
	}{request.Model, request.System, request.User, tool{request.ToolName, request.ToolDescription, request.ToolSchema}})
	for _, call := range calls.Array() {
		arguments = append(arguments, call.Raw)
	}
	return arguments, err
}

func (h hook) classify(ctx context.Context, request effect.ClassifyRequest) (json.RawMessage, error) {
	if err := slash.Registry(h.models).Check(ctx, "quick", request.Model); err != nil {
		return nil, err
	}
	answers, err := h.extension.ask(ctx, "classify", struct {
		Model     string          `json:"model"`
		State     json.RawMessage `json:"state"`
		Questions json.RawMessage `json:"questions"`
	}{request.Model, request.State, request.Questions})
	return json.RawMessage(answers.Raw), err
}
