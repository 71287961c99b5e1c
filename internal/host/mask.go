package host

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// Masking says where the event after a call has the tool's output, and when the host lets a reply replace it.
type Masking struct {
	// Output is the path to what [Reply.Output] replaces. It is empty if nothing can be replaced.
	Output string
	// OnlyMCP says that only the output of MCP tools can be.
	OnlyMCP bool
	// OnlySuccess says that the output of a call that fails cannot be.
	OnlySuccess bool
	// Fixed is the path to output that can never be. The user is told of a secret there.
	Fixed string
	// Answers are the tools whose output is what the user has said to the agent.
	Answers []string
}

// of says when the call's output can be replaced.
func (m Masking) of(call effect.Call) effect.Masks {
	switch {
	case m.Output == "", m.OnlyMCP && call.App == "" && !strings.HasPrefix(call.Tool, "mcp__"):
		return effect.MasksNever
	case m.OnlySuccess:
		return effect.MasksOnSuccess
	}
	return effect.MasksAlways
}

// mask has the reply replace the call's output if a secret is in it, unless a person has approved showing that.
func (e *Event) mask(ctx context.Context, r *Reply) {
	m := e.Host.Masking
	output, fixed := e.Get(m.Output), e.Get(m.Fixed)
	if !output.Exists() && !fixed.Exists() || slices.Contains(m.Answers, e.Call.Tool) {
		return
	}
	s, _ := e.Session() // it has a workspace all the same
	masker := s.Masker(ctx, loss.Printers(e.Call.Tool+" "+e.Arg(e.Host.Tools[e.Call.Tool].Command).Str)...)
	masked, missed := maskJSON(masker, output), maskJSON(masker, fixed)
	switch {
	case masked == nil && missed == nil, s.Reveals(e.Call.ID):
	case missed != nil, m.of(e.Call) == effect.MasksNever:
		r.ForUser = append(r.ForUser, "the output of this call has a secret in it, which "+e.Host.Title+" does not let stile mask")
	default:
		r.Output = masked
		r.ForAgent = strings.TrimSpace(r.ForAgent + "\n" + maskNote)
	}
}

const maskNote = "stile put " + secret.Masked + " in place of secrets in this output. The real values are still where they were, so edit around them. " +
	"To use one, such as a token from a login, keep it in a shell variable or a file."

// maskJSON returns a value with the secrets in its strings masked, or nil if it has none.
func maskJSON(masker *secret.Masker, value gjson.Result) json.RawMessage {
	if value.Type == gjson.String {
		if masked := masker.Mask(value.Str); masked != value.Str {
			return JSON(masked)
		}
	}
	if value.Type != gjson.JSON {
		return nil
	}
	var out []byte
	done := 0
	for name, member := range gjson.Parse(value.Raw).ForEach { // which counts each member's Index from the value's start
		if isEncoded(name.Str, member.Str) {
			continue
		}
		if masked := maskJSON(masker, member); masked != nil {
			out, done = append(append(out, value.Raw[done:member.Index]...), masked...), member.Index+len(member.Raw)
		}
	}
	if out == nil {
		return nil
	}
	return append(out, value.Raw[done:]...)
}

// isEncoded reports whether a member is an image or the like, in which a token could only appear by chance.
func isEncoded(name, text string) bool {
	return (name == "data" || name == "base64" || name == "blob") && len(text) > 1<<10 && !strings.ContainsAny(text, " \n\".:_-")
}

// InPlaceOfOutput words [Reply.Output] and the rest of the reply, for a host that takes only a refusal's reason in its place.
func (r Reply) InPlaceOfOutput() string {
	output := gjson.ParseBytes(r.Output)
	if content := output.Get("content"); content.IsArray() { // an MCP tool's
		output = content
	}
	texts := []string{"The call did run, and its output follows. " + r.ForAgent}
	for _, part := range output.Array() {
		if part.IsObject() && output.IsArray() {
			part = part.Get("text")
		}
		texts = append(texts, part.String())
	}
	return strings.Join(texts, "\n")
}
