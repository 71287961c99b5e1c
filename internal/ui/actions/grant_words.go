package actions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/sandbox/launch"
	"github.com/stile/stile/internal/sys/git"
)

// BadGrantError is the error for words that name no grant.
type BadGrantError struct{ error }

// read spells a grant as a call would need it, since only then does it cover that call.
func (g Grants) read(ctx context.Context, words []string) (effect.Grant, error) {
	text := strings.Join(words, " ")
	if remote, ok := strings.CutPrefix(text, string(effect.RemoteGrant)+" "); ok {
		family, place, _ := strings.Cut(remote, " ")
		place, err := g.place(ctx, effect.Family(family), strings.TrimSpace(place))
		if err != nil {
			return effect.Grant{}, err
		}
		text = effect.Grant{Kind: effect.RemoteGrant, Value: family + " " + place}.String()
	}
	grant, err := effect.ParseGrant(text)
	if err != nil {
		return grant, BadGrantError{err}
	}
	grant, _ = g.Env.Resolve(grant, g.Dir) // what can no longer be given can still be revoked
	return grant, nil
}

// place completes where a family's grant holds. What is left out is this directory's.
func (g Grants) place(ctx context.Context, family effect.Family, typed string) (string, error) {
	switch family {
	case effect.PullRequests, effect.CI:
		repo, ok := git.Find(g.Env.System.Real(g.Dir))
		if ok && typed == "" {
			typed = repo.Upstream()
		}
		return g.repository(typed)
	case effect.Rewrite:
		at := strings.LastIndexByte(typed, ':')
		name, err := g.repository(cmp.Or(typed[:max(at, 0)], g.Env.Workspace.Remotes["origin"]))
		return name + ":" + typed[at+1:], err
	case effect.Site: // which may be typed as an address
		host := typed[strings.LastIndex(typed, "//")+1:]
		host, _, _ = strings.Cut(strings.TrimPrefix(host, "/"), "/")
		return strings.ToLower(host), nil
	case effect.Containers:
		return g.composeFiles(ctx, typed)
	default:
		return typed, nil
	}
}

func (g Grants) repository(address string) (string, error) {
	if strings.HasPrefix(address, "#") || g.Env.System.IsAbs(address) { // an id, or a remote on this machine
		return address, nil
	}
	name := git.WithoutKnownHost(git.RepositoryName(address), g.Env.Workspace.Remotes)
	if name == "" {
		return "", BadGrantError{errors.New("name the repository, as OWNER/NAME")}
	}
	return name, nil
}

// composeFiles asks the analysis what starting the containers would need, which has the files' hash.
func (g Grants) composeFiles(ctx context.Context, typed string) (string, error) {
	if strings.Contains(typed, "@") { // as a question or a list spelled it
		return typed, nil
	}
	command := []string{"docker", "compose"}
	for file := range strings.FieldsFuncSeq(typed, func(c rune) bool { return c == ',' }) {
		command = append(command, "-f", g.Env.System.Expand(file))
	}
	call := effect.Call{Op: effect.OpShell, Dir: g.Dir, Command: launch.Quote(append(command, "up"))}
	for _, e := range check.Evaluate(ctx, g.Env, call).Effects {
		if place, ok := strings.CutPrefix(e.Needs.Value, string(effect.Containers)+" "); ok {
			return place, nil
		}
	}
	return "", errors.New("there is no compose file here that a grant can cover: it must be in the workspace, with no outside mount and no privilege")
}

// vet refuses a grant that would promise what no grant gives.
func (g Grants) vet(grant effect.Grant) error {
	switch grant.Kind {
	case effect.RemoteGrant:
		branch := grant.Value[strings.LastIndexByte(grant.Value, ':')+1:]
		if strings.HasPrefix(grant.Value, string(effect.Rewrite)+" ") && (branch == "" || loss.IsShared(branch)) {
			return fmt.Errorf("%q is no feature branch", branch)
		}
		return nil
	case effect.ToolGrant, effect.UnconfinedGrant:
		return nil
	default:
		_, err := g.Env.Resolve(grant, g.Dir)
		return err
	}
}
