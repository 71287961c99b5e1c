package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// requests returns an effect for each grant that the call's code asks for in a comment.
func (env Env) requests(call effect.Call, effects []effect.Effect) (requests []effect.Effect) {
	runsCode := slices.ContainsFunc(effects, func(e effect.Effect) bool { return e.RunsCode() })
	if call.Op != effect.OpShell || !runsCode || env.Config.Sandbox.Confine == config.ConfineOff {
		return nil
	}
	grants, err := effect.RequestedGrants(call.Command)
	for _, g := range grants {
		e := effect.Of(effect.SandboxGrant, "")
		e.Source = effect.GrantComment([]effect.Grant{g})
		g, refusal := env.Resolve(g, call.Dir)
		if refusal != nil {
			err = fmt.Errorf("%s: %w", g, refusal)
		}
		e.Needs, e.Detail = g, "let the agent "+g.Lets()
		if g.Kind == effect.PathGrant && env.Workspace.Contains(env.System, g.Value) {
			if slices.Contains(env.Granted, g.Value) {
				continue
			}
			e.Path = g.Value
		}
		requests = append(requests, e)
	}
	if err != nil {
		return []effect.Effect{effect.Of(effect.GuardTamper, "ask for a grant that cannot be given ("+err.Error()+")")}
	}
	return requests
}

// Resolve spells out a grant for confined code that was written in dir, or says why it cannot be given.
func (env Env) Resolve(g effect.Grant, dir string) (effect.Grant, error) {
	sys := env.System
	file := sys.Real(sys.Abs(dir, sys.Expand(g.Value)))
	switch g.Kind {
	case effect.PathGrant:
		g.Value = file
		if !env.Workspace.Contains(sys, file) {
			return g, env.Grantable(file)
		}
		// In the workspace, it opens what no undo point can hold.
		if env.bounds().At(file) != policy.Writable {
			return g, errors.New("it is protected")
		}
	case effect.SecretGrant:
		if !strings.ContainsAny(g.Value, "./") { // a variable
			break
		}
		g.Value = file
		if !env.Workspace.Contains(sys, file) || env.bounds().At(file) == policy.Hidden {
			return g, errors.New("only the project's own secrets can be granted")
		}
	case effect.SocketGrant:
		g.Value = file
		if env.bounds().ServesAgent(file) {
			return g, errors.New("it may be stile's or an agent's own, or lies among secrets")
		}
	case effect.HooksGrant:
		g.Value = file
		if !env.Workspace.Contains(sys, file) {
			return g, errors.New("it is not in the workspace")
		}
	case effect.RemoteGrant, effect.ToolGrant, effect.UnconfinedGrant:
		return g, errors.New("a call that needs it asks by itself")
	case effect.PortGrant, effect.HostGrant, effect.DeviceGrant:
	}
	return g, nil
}

// bounds say where confined code may go.
func (env Env) bounds() *policy.Bounds {
	return policy.Bound(env.System, env.Workspace, env.Config, policy.HoldUnknown)
}
