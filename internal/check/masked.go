package check

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// sought returns the known secrets if the call's output may reach a model as it is, and otherwise nil.
func (env Env) sought(call effect.Call, effects []effect.Effect) loss.KnownSecrets {
	if env.Masks == effect.MasksNever || garbles(effects) || env.Masks == effect.MasksOnSuccess && mayPrintAndFail(call, effects) {
		return env.Known
	}
	return nil
}

func garbles(effects []effect.Effect) bool {
	return slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.Garbles })
}

// encodesReply returns an effect if a call encodes what a client has read, such as a service's log, which nobody can look at beforehand.
func encodesReply(effects []effect.Effect) []effect.Effect {
	at := slices.IndexFunc(effects, func(e effect.Effect) bool { return e.Rule == effect.RemoteRead })
	if at < 0 || !slices.ContainsFunc(effects[at:], func(e effect.Effect) bool { return e.Encodes }) {
		return nil
	}
	e := effect.Of(effect.SecretPrint, "have its output encoded, so that a secret in it could not be masked")
	e.Source, e.Via = effects[at].Source, effects[at].Via
	return []effect.Effect{e}
}

// mayPrintAndFail is false for one pipeline that only reads one file or folder, which fails only with nothing to show.
// One that follows a file fails when its time is up.
func mayPrintAndFail(call effect.Call, effects []effect.Effect) bool {
	files := 0
	for i := range effects {
		if effects[i].Kind == effect.Read || !effects[i].OnlyReads() {
			files++
		}
	}
	text := strings.ReplaceAll(strings.TrimSpace(call.Command), "2>&1", "")
	return call.Op == effect.OpShell && (files > 1 || strings.ContainsAny(text, ";&\n") || effect.WildcardAny(text, "*||*", "* --exit-code*", "* --check*", "*timeout *", "*tail*-f*", "*tail*-F*"))
}

// writesBack returns an effect if the call could put a mask or a stand-in where the real secret belongs.
func (env Env) writesBack(call effect.Call, effects []effect.Effect) []effect.Effect {
	text := typed(call)
	hasMask := secret.HasMask(text)
	for i := range effects {
		e, what := &effects[i], ""
		switch {
		case e.OnlyReads(), e.Rule == effect.PlanSubmit:
		case hasMask && (e.Kind != effect.Write || !secret.HasMask(content(e))): // a file may be about masks
			what = "the mask that hides a secret in output"
		case e.Kind == effect.Write && len(e.Secrets) > 0:
			what = env.fakeFor(e, text+"\n"+copied(effects, e))
		}
		if what != "" {
			refusal := effect.Of(effect.SecretMasked, "write "+what+" as if it were the real value")
			refusal.Source, refusal.Via = e.Source, e.Via
			return []effect.Effect{refusal}
		}
	}
	return nil
}

// sendsSecret returns an effect if a tool that asks another machine has a known secret or a token in its input.
func (env Env) sendsSecret(ctx context.Context, call effect.Call, effects []effect.Effect) []effect.Effect {
	if call.Op != "" && call.Op != effect.OpLookup && call.Op != effect.OpFetch || !leavesMachine(effects) {
		return nil
	}
	masker := secret.NewMasker(nil)
	if env.Known != nil {
		masker = env.Known.Masker(ctx)
	}
	text := strings.Join(append(catalog.Strings(gjson.ParseBytes(call.Input)), call.Pattern, call.URL), "\n")
	if masker.Mask(text) == text {
		return nil
	}
	return []effect.Effect{effect.Of(effect.SecretPrint, "send a secret to another service")}
}

// leavesMachine reports whether a call talks to a service, unless every address that it names is this machine's.
func leavesMachine(effects []effect.Effect) bool {
	var talks, local bool
	for _, e := range effects {
		if !slices.Contains([]effect.Rule{effect.NetFetch, effect.NetSend, effect.RemoteRead, effect.RemoteChange, effect.UnknownTool}, e.Rule) {
			continue
		}
		if talks = true; e.Target != "" {
			if _, local = catalog.LocalPort(effect.Literal(e.Target)); !local {
				return true
			}
		}
	}
	return talks && !local
}

// typed returns the text that a call brings with it.
func typed(call effect.Call) string {
	switch call.Op {
	case effect.OpWrite, effect.OpEdit:
		var texts []string
		for _, change := range call.Changes {
			texts = append(texts, change.New)
		}
		if texts != nil {
			return strings.Join(texts, "\n")
		}
	case effect.OpShell, effect.OpPowerShell, effect.OpPatch:
		return call.Command + call.Patch
	}
	return string(call.Input)
}

// copied returns the content of the other files that a call reads or moves, any of which may end up in the written one.
func copied(effects []effect.Effect, written *effect.Effect) string {
	var text strings.Builder
	for i := range effects {
		if e := &effects[i]; (e.Kind == effect.Read && e.Rule == "" || e.Into != "") && e.Location() != written.Location() {
			text.WriteString(content(e))
		}
	}
	return text.String()
}

// fakeFor names the mask or the stand-in that text would put in a secret file. Those of
// the environment files beside it count too, since one such file overrides another.
func (env Env) fakeFor(written *effect.Effect, text string) string {
	if secret.HasMask(text) {
		return "the mask that hides a secret in output"
	}
	dir := env.System.Dir(written.Location())
	entries, _ := os.ReadDir(paths.Native(dir)) // the folder may be new
	for _, entry := range entries {
		if !loss.IsEnvFile(entry.Name()) {
			continue
		}
		_, variables := secret.Rewrite(content(&effect.Effect{Path: dir + "/" + entry.Name()}), secret.NotGranted)
		if i := slices.IndexFunc(variables, func(v secret.Variable) bool { return v.StandsIn(text) }); i >= 0 {
			return "the sandbox's stand-in for " + variables[i].Name
		}
	}
	return ""
}

// content is empty for what is not a small regular file.
func content(e *effect.Effect) string {
	text, _ := textfile.Read(paths.Native(e.Location()))
	return string(text)
}
