package check

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// maxInputTexts is how many strings of an undescribed tool's input are looked at. More may hold anything.
const maxInputTexts = 2000

// Server is what is known of the MCP server of a call, besides the catalog.
type Server struct {
	// Pages are what its browser was last known to show.
	Pages []effect.Page
	// HintsReadOnly says that the server called the tool read-only when the user had it scanned.
	HintsReadOnly bool
}

// believeHint takes an undescribed tool for one that reads, if its server says so and neither its name nor its input says otherwise.
func (env Env) believeHint(call effect.Call, effects []effect.Effect) {
	if !env.Server.HintsReadOnly || env.Config.TeamRestricts(effect.UnknownTool) || env.inputMayHoldHazard(call) {
		return
	}
	words := nameWords(call.Tool)
	if slices.ContainsFunc(words, namesSecret) || len(words) > 0 && slices.Contains(changingVerbs, words[0]) {
		return
	}
	for i, e := range effects {
		if e.Rule == effect.UnknownTool && e.Detail == catalog.Undescribed {
			effects[i] = effect.Of(effect.RemoteRead, "use a tool that its server calls read-only")
		}
	}
}

// inputMayHoldHazard reports whether a tool's input has a command, an address, a secret, or a path that is
// guarded or leaves the workspace. What the tool does with a path is not known, so it must be free to write.
func (env Env) inputMayHoldHazard(call effect.Call) bool {
	texts := catalog.Strings(gjson.ParseBytes(call.Input))
	if call.Command != "" || len(texts) > maxInputTexts {
		return true
	}
	var writes []effect.Effect
	for _, text := range texts {
		isWord := !strings.ContainsFunc(text, unicode.IsSpace)
		if strings.Contains(text, "://") || strings.HasPrefix(text, "file:") || isWord && secret.Named(text) || secret.HasToken(text) {
			return true
		}
		if isWord || !strings.Contains(strings.TrimSpace(text), "\n") && strings.ContainsAny(text, `/\.`) {
			written := env.System.Abs(env.Workspace.Root()+"/", env.System.Expand(text))
			file := env.System.Real(written)
			if loss.MayBeSecret(written) || loss.MayBeSecret(file) || !env.Workspace.Contains(env.System, file) {
				return true
			}
			writes = append(writes, effect.Effect{Kind: effect.Write, Path: written, Real: file})
		}
	}
	return writes != nil && slices.ContainsFunc(Decide(env, effect.Call{Op: effect.OpWrite}, writes).Verdicts, func(v effect.Verdict) bool {
		return slices.Contains([]effect.Rule{effect.SecretPath, effect.ProtectedWrite, effect.GitInternals, effect.UserPathDeny}, v.Rule)
	})
}
