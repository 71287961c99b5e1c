//go:build linux || darwin

package broker

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/display"
	"github.com/stile/stile/internal/sys/git"
)

// An invocation is a request that is on its way to being served. Its Env holds only what the client gets.
type invocation struct {
	request
	// written is nil unless the call spells the invocation out.
	written  *effect.Client
	git      gitCommand
	repo     git.Repo
	local    bool // git, with no remote
	verdicts []effect.Verdict
}

var (
	// anyonesVariables are taken from any confined code, and writtenVariables where the call sets them. Both are judged.
	anyonesVariables = []string{"GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_REFLOG_ACTION=*"}
	writtenVariables = []string{
		"TZ=*", "NO_COLOR=*", "GIT_TERMINAL_PROMPT=*", "GIT_LFS_SKIP_SMUDGE=*", "GH_REPO=*", "GH_HOST=*", "GH_TOKEN=*", "GITHUB_TOKEN=*", "GITLAB_HOST=*",
		"PGHOST=*", "PGPORT=*", "PGUSER=*", "PGPASSWORD=*", "PGDATABASE=*", "PGSSLMODE=*", "PGOPTIONS=*", "MYSQL_PWD=*", "REDISCLI_AUTH=*",
		"AWS_PROFILE=*", "AWS_*REGION=*", "AWS_ENDPOINT_URL=*", "CLOUDSDK_CORE_PROJECT=*", "DOCKER_HOST=*", "DOCKER_CONTEXT=*", "COMPOSE_PRO*", "KUBECONFIG=*",
	}
)

// admit returns [errDeclined] for a command that is to run inside.
func (b *Broker) admit(ctx context.Context, r request) (*invocation, error) {
	call, ok := b.read(r)
	if !ok {
		return nil, errDeclined
	}
	var command []string
	for _, variable := range call.Env {
		if name, value, _ := strings.Cut(variable, "="); name != "GIT_INDEX_FILE" {
			command = append(command, name+"="+quote(value))
		}
	}
	command = append(command, call.Args[0])
	for _, arg := range call.Args[1:] {
		command = append(command, quote(arg))
	}
	accepted, err := b.Judge(ctx, call.Dir, strings.Join(command, " "), func(verdicts []effect.Verdict) bool {
		call.verdicts = verdicts
		return b.accepts(ctx, call)
	})
	if err == nil && !accepted {
		err = errDeclined
	}
	return call, err
}

// read reports false for what runs inside whatever the rules say.
func (b *Broker) read(r request) (*invocation, bool) {
	call := &invocation{request: r}
	if !slices.Contains(effect.ClientPrograms, r.Args[0]) || !path.IsAbs(r.Dir) || b.reachesOwnServer(r.Args) {
		return nil, false
	}
	for _, client := range b.Clients {
		if client.Spells(r.Args) {
			earlier := *cmp.Or(call.written, &effect.Client{})
			call.written = &effect.Client{Env: slices.Concat(earlier.Env, client.Env), Approved: slices.Concat(earlier.Approved, client.Approved)}
		}
	}
	call.Env = slices.DeleteFunc(slices.Clone(r.Env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		written := call.written != nil && call.written.Sets(variable) && effect.WildcardAny(variable, writtenVariables...)
		return strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" || !written && !effect.WildcardAny(variable, anyonesVariables...)
	})
	switch call.Dir = b.System.Real(r.Dir); r.Args[0] {
	case "git":
	case "jj": // a local git, for a repository whose settings confined code cannot have made
		repo, _ := git.Find(call.Dir)
		call.repo, call.local = repo, true
		return call, call.written != nil && slices.Contains(b.own, repo.Dir) && isFile(repo.Top+"/.jj/repo/store/type") && !b.Writable(repo.Top+"/.jj")
	default:
		return call, true
	}
	call.git = parseGit(r.Dir, r.Args)
	call.Args, call.Dir, call.local = call.git.args, b.System.Real(call.git.dir), !slices.Contains(remoteVerbs, call.git.verb)
	repo, found := git.Find(call.Dir)
	repo, own := repo.KeptIn(b.own)
	call.repo = repo
	for _, variable := range r.Env {
		name, value, _ := strings.Cut(variable, "=")
		switch file := b.System.Abs(repo.Top, value); name {
		case "GIT_DIR":
			own = own && b.System.Real(file) == repo.Dir
		case "GIT_WORK_TREE":
			own = own && b.System.Real(file) == repo.Top
		case "GIT_INDEX_FILE": // the one that git gave a hook
			own = own && path.Dir(file) == repo.Dir && effect.WildcardAny(path.Base(file), "index", "index.lock", "next-index-*.lock")
			call.Env, call.repo = append(call.Env, name+"="+file), repo.WithIndex(file)
		}
	}
	leading := call.Args[:len(call.Args)-len(call.git.rest)]
	redirected := slices.ContainsFunc(leading, func(arg string) bool { return effect.WildcardAny(arg, "--git-dir*", "--work-tree*") })
	// A .git file that confined code has made must not turn another folder into the working tree.
	stray := repo.Dir == repo.Common && slices.Contains(b.own, repo.Dir) && !slices.Contains(slices.Concat(b.Workspace.Roots, b.Nested), repo.Top)
	return call, found && own && !redirected && !stray && (call.git.verb != "init" || call.written != nil) && call.git.verb != "clone"
}

// reachesOwnServer reports whether a request is for a port that the sandbox has.
func (b *Broker) reachesOwnServer(args []string) bool {
	if args[0] != "curl" && args[0] != "wget" {
		return false
	}
	match := regexp.MustCompile(`[ /](?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1]):(\d+)`).FindStringSubmatch(strings.Join(args, " "))
	if match == nil {
		return false
	}
	port, err := strconv.ParseUint(match[1], 10, 16)
	return err == nil && b.Listens(uint16(port))
}

func (b *Broker) accepts(ctx context.Context, call *invocation) bool {
	needed := call.Args[0] != "git" || slices.ContainsFunc(call.verdicts, func(v effect.Verdict) bool {
		return changesOrReaches(&v) || v.Kind == effect.Write && within(v.Location(), b.own)
	})
	granted := slices.ContainsFunc(call.verdicts, func(v effect.Verdict) bool {
		return v.Needs.Kind == effect.RemoteGrant && slices.Contains(b.Grants, v.Needs)
	})
	if !needed {
		return false
	}
	call.local = call.local && !slices.ContainsFunc(call.verdicts, aliasesRemoteVerb)
	what := "`" + display.Clip(strings.Join(call.Args, " "), 80) + "`"
	if !call.local && call.written == nil && !granted {
		if call.Args[0] != "curl" && call.Args[0] != "wget" { // of which the proxy tells
			b.Declined("your credentials to "+what+", which the command does not spell out", effect.Grant{})
		}
		return false
	}
	for i := range call.verdicts {
		v := &call.verdicts[i]
		if b.allows(ctx, call, v) {
			continue
		}
		if v.Settlers&effect.Sandbox == 0 || call.Args[0] == "git" { // a request to a port is the network's matter
			b.Declined(what+", which would "+cmp.Or(v.Detail, v.Rule.Info().Would, "break a rule"), b.hooksGrant(call))
		}
		return false
	}
	return true
}

func aliasesRemoteVerb(v effect.Verdict) bool {
	return slices.ContainsFunc(v.Commands, func(c effect.Command) bool {
		return c.Program == "git" && slices.Contains(remoteVerbs, parseGit("", strings.Fields(c.Text)).verb)
	})
}

func (b *Broker) allows(ctx context.Context, call *invocation, v *effect.Verdict) bool {
	switch {
	case !servable(b.System, v), v.Action == effect.Deny:
		return false
	case call.written == nil && call.git.verb == "reset" && slices.Contains(call.Args, "--hard") && isFile(call.repo.Dir+"/MERGE_HEAD"):
		return false // a hook could not put the merge back
	case v.Action.Runs(), v.SendsSignal() && v.Settlers&effect.Sandbox != 0:
		return true
	case v.Grant.Kind == effect.RemoteGrant: // which names a place, and that may have changed since the call was approved
		return slices.Contains(b.Grants, v.Grant)
	case call.written != nil && slices.Contains(call.written.Approved, v.Rule):
		return true
	case v.Held, !v.Rule.BuiltIn():
		return false
	case v.Rule == effect.ProtectedShell:
		return slices.Contains(b.Grants, b.hooksGrant(call))
	case v.Rule == effect.GitInternals: // where lint-staged keeps unstaged changes
		return v.IsFileEffect() && path.Dir(v.Location()) == call.repo.Dir && path.Ext(v.Location()) == ".patch"
	case v.Loss == nil || v.Loss.Commits > 0 || v.Loss.Unsure != "":
		return false
	case v.Git == nil: // confined code could do as much to the file itself
		return b.Writable(v.Location())
	case v.Git.Act == effect.GitDropStash:
		return len(v.Git.Refs) == 1 && b.madeStash(ctx, call.repo, v.Git.Refs[0])
	}
	return slices.Contains([]effect.GitAct{effect.GitCheckout, effect.GitRestore, effect.GitReset}, v.Git.Act)
}

// hooksGrant returns the grant for a command that only points git's hooks into the workspace, or none.
func (b *Broker) hooksGrant(call *invocation) effect.Grant {
	words := slices.DeleteFunc(slices.Clone(call.Args), func(arg string) bool { return arg == "--local" || arg == "set" })
	if len(words) != 4 || words[1] != "config" || !strings.EqualFold(words[2], "core.hooksPath") || strings.HasPrefix(words[3], "~") {
		return effect.Grant{}
	}
	folder := b.System.Real(b.System.Abs(call.repo.Top, words[3]))
	if !b.Workspace.Contains(b.System, folder) {
		return effect.Grant{}
	}
	return effect.Grant{Kind: effect.HooksGrant, Value: folder}
}

// noteStash returns a function that notes the stash which the command has made since, as a hook's backup is.
func (b *Broker) noteStash(ctx context.Context, call *invocation) func() {
	list := func() (ids []string) {
		out, _ := call.repo.Run(ctx, call.repo.Top, "rev-list", "--walk-reflogs", git.Stash, "--") // there may be none
		return strings.Fields(out)
	}
	if call.git.verb != "stash" {
		return func() {}
	}
	before := list()
	return func() {
		if after := list(); len(after) > 0 && !slices.Contains(before, after[0]) {
			b.stashes.Store(after[0], true)
		}
	}
}

func (b *Broker) madeStash(ctx context.Context, repo git.Repo, name string) bool {
	if _, err := strconv.Atoi(name); err == nil {
		name = "stash@{" + name + "}"
	}
	id, _ := repo.Run(ctx, repo.Top, "rev-parse", "--verify", "--end-of-options", name) // no id is none of the sandbox's
	_, made := b.stashes.Load(strings.TrimSpace(id))
	return made
}
