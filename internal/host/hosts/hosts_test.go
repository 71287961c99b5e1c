package hosts

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/host/claude"
	"github.com/stile/stile/internal/host/copilot"
	"github.com/stile/stile/internal/host/cursor"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/hosttest"
)

func TestEveryHostRefusesAnEventPastALimit(t *testing.T) {
	dir := fixture.Empty(t).Home
	for cause, padding := range map[string]string{
		"limit of 32 MB":    `"` + strings.Repeat("a", host.MaxEvent) + `"`,
		"nested too deeply": strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000),
	} {
		for _, h := range All() {
			p := protocols[h.Name]
			event := `{"cwd":"` + dir + `",` + p.call + `{"command":"ls"},"padding":` + padding + "}"
			reply := hosttest.Serve(t.Context(), t, h, strings.NewReader(event))
			if reply.Get(p.verdict).Str != "deny" || !strings.Contains(reply.Raw, cause) {
				t.Errorf("%s should refuse with %q: %.300s", h.Name, cause, reply.Raw)
			}
		}
	}
}

func TestEveryHostRefusesAnUnknownEventThatMayBeACall(t *testing.T) {
	dir := fixture.Empty(t).Home
	for _, h := range All() {
		p := protocols[h.Name]
		named := fmt.Sprintf(`"cwd":%q,%q:"beforeAnything"`, dir, h.Fields.Event)
		for _, event := range []string{"{" + p.call + `{"command":"ls"},` + named + "}", `{"command":"ls",` + named + "}"} {
			if reply := hosttest.Serve(t.Context(), t, h, strings.NewReader(event)); reply.Get(p.verdict).Str != "deny" {
				t.Errorf("%s answers %s with %q", h.Name, event, reply.Raw)
			}
		}
	}
}

func TestClaudesHookAnswersItsGuestsUnlessTheirOwnDoes(t *testing.T) {
	const input = `"tool_input":{"command":"cat ~/.ssh/id_rsa"}}`
	for guest, event := range map[*host.Host]string{
		cursor.Host:  `{"hook_event_name":"preToolUse","cursor_version":"2.4","workspace_roots":[%q],"tool_name":"Shell",` + input,
		copilot.Host: `{"hook_event_name":"PreToolUse","timestamp":"2026-12-29T04:37:46Z","cwd":%q,"tool_name":"Bash",` + input,
	} {
		sys := fixture.Home(t)
		verdict := func() string {
			reply := hosttest.Serve(t.Context(), t, claude.Host, strings.NewReader(fmt.Sprintf(event, sys.Home+"/project")))
			return reply.Get(protocols[guest.Name].verdict).Str
		}
		alone := verdict()
		setup, err := guest.Install(sys, "/opt/stile")
		if err != nil || setup.Apply(sys) != nil {
			t.Fatal("cannot install:", err)
		}
		beside := verdict()
		fixture.At(t, "/").Put(strings.Replace(setup.Edits[0].After, `"version": 1`, `"version": "1"`, 1), setup.Edits[0].Path)
		if broken := verdict(); alone != "deny" || beside != "" || broken != "deny" {
			t.Errorf("%s: got %q alone, %q beside its own hook, and %q beside a broken one", guest.Name, alone, beside, broken)
		}
	}
}

func TestEveryHostNamesPathsThatThePolicyGuards(t *testing.T) {
	sys := fixture.Home(t)
	denied := func(op effect.Op, file string) bool {
		call := effect.Call{Dir: sys.Home + "/project", Tool: "tool", Op: op, Path: file}
		return guard.Guard{System: sys}.Check(t.Context(), call).Action == effect.Deny
	}
	for _, h := range All() {
		if !slices.Contains(agentpaths.Known, h.Paths) || h.Paths.Name != h.Name || len(h.Paths.Secrets) == 0 || len(h.Paths.Settings) == 0 {
			t.Errorf("%s needs an entry in agentpaths.Known, with its name, secrets and settings", h.Name)
			continue
		}
		for _, secret := range h.Paths.Secrets {
			if !denied(effect.OpRead, sys.Home+"/"+secret) {
				t.Errorf("%s: %s can be read", h.Name, secret)
			}
		}
		setup, err := h.Install(sys, "/opt/stile")
		if err != nil || len(setup.Edits) == 0 {
			t.Fatalf("%s: got %+v, %v", h.Name, setup, err)
		}
		for _, edit := range setup.Edits {
			if !denied(effect.OpWrite, edit.Path) {
				t.Errorf("%s: its hook in %s can be overwritten", h.Name, edit.Path)
			}
		}
	}
}

func TestEitherProgramReplacesTheOtherAndIsKnownAsInstalled(t *testing.T) {
	for _, h := range All() {
		sys := fixture.Empty(t)
		for _, program := range []string{"/opt/stile", "/opt/stile-hook", "/opt/my " + h.Name + " tools/stile-hook", "/opt/stile"} {
			setup, err := h.Install(sys, program)
			err = errors.Join(err, setup.Apply(sys))
			for _, edit := range setup.Edits {
				if strings.Contains(edit.After, "-hook") && program == "/opt/stile" && h.Plugin == nil {
					t.Errorf("%s keeps the other program:\n%s", h.Name, edit.After)
				}
			}
			again, _ := h.Install(sys, program)
			if h.Plugin == nil && err == nil {
				_, _, err = h.Installed(sys, func(host.Hook) bool { return true })
			}
			if err != nil || slices.ContainsFunc(again.Edits, host.Edit.Changes) {
				t.Errorf("%s with %s: %v, and a second install would make %v", h.Name, program, err, again.Edits)
			}
		}
	}
}
