package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/textfile"
)

// maxHashed bounds how much of a file a digest reads.
const maxHashed = 16 << 20

// Digest identifies a call by all that an answer to it rests on: the tool, its
// meaningful input, the directory, the findings, and the content of each file
// that it runs or sends.
//
// Memories are stored by digest, so a change here makes users answer again.
func Digest(call effect.Call, effects []effect.Effect, verdicts []effect.Verdict) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", []string{call.Tool, call.App, string(call.Risk), call.Dir, string(call.Op),
		call.Command, call.Path, call.Glob, call.Pattern, call.URL, meaningfulInput(call)})
	texts := make([]struct{ old, new string }, len(call.Changes)) // the input has the rest of each change
	for i, change := range call.Changes {
		texts[i].old, texts[i].new = change.Old, change.New
	}
	fmt.Fprintf(sum, "%q\n", texts)
	if call.OpenInput {
		fmt.Fprintln(sum, "open input")
	}
	for i := range verdicts {
		e := &verdicts[i]
		if e.Action.Runs() {
			continue // what `*` matches may change without changing the question
		}
		fmt.Fprintf(sum, "%q %q\n", []string{string(e.Kind), string(e.Rule), e.Location(), e.Target, e.Source, e.Detail}, e.Secrets)
		if e.Loss != nil {
			fmt.Fprintf(sum, "%d %d %d %q %t\n", e.Loss.Files, e.Loss.Stashes, e.Loss.Commits, e.Loss.Names, e.Loss.Unsure != "")
		}
	}
	sends := slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.Kind == effect.Send })
	for i := range effects {
		if e := &effects[i]; e.Path != "" && (e.Rule == effect.ScriptRead || e.Kind == effect.Unknown || sends && e.Kind == effect.Read) {
			fmt.Fprintf(sum, "%q %s\n", e.Location(), fingerprint(e.Location()))
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// meaningfulInput is what the call's own fields leave out. For most tools that
// is only a description or a timeout, which an agent words anew at each retry.
func meaningfulInput(call effect.Call) string {
	switch call.Op {
	case effect.OpPatch:
		return call.Patch
	case "", effect.OpWrite, effect.OpEdit:
		return gjson.GetBytes(call.Input, `@pretty:{"sortKeys":true,"indent":""}|@ugly`).Raw
	default:
		return ""
	}
}

// fingerprint identifies a regular file's content, or the size and time of one
// that is too large or closed to read.
func fingerprint(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() <= maxHashed {
		if sum, err := textfile.Hash(path, maxHashed); err == nil {
			return sum
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
