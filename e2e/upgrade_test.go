//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/testkit/pgtest"
)

// releasedHome is what commit 1617f51 left in a home, with a dump of its team's database and all that it listed of them.
const releasedHome = "testdata/released-1617f51.tar.gz"

var releasedPrograms = flag.String("released", "", "a `folder` with the released stile and stile-server, with which to make "+releasedHome+" anew")

// An upgrade is a machine whose home is always /home/dev, since state is filed under full paths.
type upgrade struct {
	*site
	programs string
}

func newUpgrade(t *testing.T, programs string) upgrade {
	t.Helper()
	s := &site{machine: newMachine(t)}
	s.within = []string{"/usr/bin/bwrap", "--dev-bind", "/", "/", "--tmpfs", "/home", "--bind", s.home, "/home/dev", "--setenv", "HOME", "/home/dev", "--chdir", "/home/dev/project"}
	s.must(os.RemoveAll(s.home))
	s.must(os.MkdirAll(s.project, 0o755))
	var err error
	s.cluster, err = pgtest.Start()
	s.must(err)
	t.Cleanup(func() { s.must(s.cluster.Stop()) })
	s.database, err = s.cluster.Database(t.Context())
	s.must(err)
	return upgrade{s, programs}
}

// sh runs a script in the project. Its `hook EVENT SESSION COMMAND` sends Claude Code's event, in which the command
// is only ever text, and `laptop` turns to a second state folder, which is connected to the team.
func (u upgrade) sh(script string) string {
	u.t.Helper()
	const helpers = `
		hook() { printf '{"hook_event_name":"%s","session_id":"%s","tool_use_id":"%s","permission_mode":"dontAsk","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$1" "$2" "$3" "$PWD" "$3" | stile hook claude; }
		laptop() { export XDG_STATE_HOME=~/laptop; }
		api() { curl --fail --silent --show-error --header "Authorization: Bearer $(cat ~/dana.token)" "$SERVER/api/$1" "${@:2}"; }
	`
	env := []string{"PATH=" + u.programs + ":/usr/bin:/bin", "STILE_DATABASE=" + u.database, "SERVER=http://" + u.replicas[0].address}
	return u.start(u.command(env, "/bin/bash", "-euc", helpers+script))()
}

func (u upgrade) serve() {
	u.t.Helper()
	u.replicas[0] = u.watch(u.command([]string{"STILE_DATABASE=" + u.database}, u.programs+"/stile-server", "--retention", "36500d", "--listen", "127.0.0.1:0"))()
}

func (u upgrade) listings() []string {
	return []string{
		"stile log --json --limit 100", "stile memory --json", "stile approvals --all --json", "stile undo --json", "stile workspace list --json",
		"api audit", "api memories", "stile-server token list --json",
	}
}

// makeReleasedHome does a little of everything that stile writes down. Nothing in it may expire.
func makeReleasedHome(t *testing.T) {
	t.Helper()
	u := newUpgrade(t, *releasedPrograms)
	u.serve()
	files := fixture.At(t, u.home)
	files.Put("audit.retention = '36500d'\nundo.max_age = '36500d'\n", ".config/stile/config.toml")
	files.Put("[[rule]]\ncommand = 'acme status'\naction = 'allow'\n", "project/.stile.toml")
	files.Put("[[rule]]\ncommand = 'mkdir *'\naction = 'deny'\nreason = 'The team makes no folders.'\n", "policy.toml")
	u.sh(`
		mkdir ~/outside ~/.claude
		git init --quiet --initial-branch main; git add .; git -c user.name=Dev -c user.email=dev@example.com commit --quiet --message Start
		stile trust
		echo 'Only here.' >idea.txt
		hook PreToolUse one 'git status'; hook PostToolUse one 'git status'
		hook PreToolUse one 'cat ~/.ssh/id_rsa'
		hook PreToolUse one 'rm idea.txt'; rm idea.txt
		newest() { stile approvals --json | grep -o '"id":"[^"]*' | head -1 | cut -c7-; }
		hook PreToolUse one 'touch ../outside/yes'; stile approvals approve "$(newest)" --remember project
		hook PreToolUse one 'touch ../outside/no'; stile approvals deny "$(newest)" --remember global --reason 'Not there.'
		hook PreToolUse two 'ls'; stile mode read-only --session two
		stile workspace new login; stile workspace link login original
		echo 'In the clone.' >"$(stile workspace path login)/login.txt"

		stile-server token create dana --role approver >~/dana.token
		stile-server token create laptop --role agent >~/laptop.token
		stile-server policy set ~/policy.toml
		laptop; stile connect "$SERVER" <~/laptop.token
		hook PreToolUse three 'touch ../outside/shared' &
		until id=$(api approvals | grep -o '"id":"[^"]*' | head -1 | cut -c7-); [ -n "$id" ]; do sleep 0.1; done
		api "approvals/$id/remember" --json '{"decision":"allow"}'; wait
		stile sync
	`)
	for i, listing := range u.listings() {
		files.Put(u.sh(listing), fmt.Sprint("listings/", i))
	}
	u.replicas[0].kill()
	u.sh(`laptop; hook PreToolUse three 'echo unsent'
		pg_dump --no-owner --inserts "$STILE_DATABASE" >~/team.sql
		tar --create --gzip --file "$TMPDIR/home.tar.gz" --directory ~ --exclude '*.sample' --exclude ./.local/bin --exclude sandbox .`)
	archive, err := os.ReadFile(u.temp() + "/home.tar.gz")
	u.must(err)
	u.must(os.WriteFile(releasedHome, archive, 0o644))
}

func TestWhatTheLastReleaseStoredOpensWhole(t *testing.T) {
	if *releasedPrograms != "" {
		t.Run("making", makeReleasedHome)
	}
	u := newUpgrade(t, programs)
	archive, err := os.ReadFile(releasedHome)
	u.must(err)
	u.must(os.WriteFile(u.temp()+"/home.tar.gz", archive, 0o644))
	// With new times, since idle sessions are dropped.
	u.sh(`tar --extract --touch --file "$TMPDIR/home.tar.gz" --directory ~; psql --set ON_ERROR_STOP=1 --file ~/team.sql "$STILE_DATABASE"`)
	u.serve()
	t.Cleanup(func() { u.must(os.RemoveAll(u.home + "/laptop/stile/team.v1")) }) // which ends the shipper

	for i, listing := range u.listings() {
		then, err := os.ReadFile(filepath.Join(u.home, "listings", fmt.Sprint(i)))
		u.must(err)
		if len(then) < 100 {
			t.Fatalf("the release's %s listed nothing: %s", listing, then)
		}
		wantAllOf(t, listing, gjson.GetBytes(then, "..@this"), gjson.Get(u.sh(listing), "..@this"))
	}
	for _, step := range [][2]string{
		{`hook PreToolUse four 'touch ../outside/yes'`, `"allow"`},
		{`hook PreToolUse four 'touch ../outside/no'`, "Not there."},
		{`stile check 'acme status'`, "allow"},
		{`hook PreToolUse two 'touch new.txt'`, "read-only"},
		{`stile undo restore last; cat idea.txt`, "Only here."},
		{`stile workspace diff login`, "In the clone."},
		{`cd "$(stile workspace path login)"; stile check 'touch ~/project/linked.txt'`, "would write in the workspace"},
		{`laptop; hook PreToolUse three 'mkdir new'`, "The team makes no folders."},
		{`laptop; stile connect "$SERVER" <~/laptop.token; hook PreToolUse three 'touch ../outside/shared'`, "allowed this before"},
		{`laptop; stile sync; api audit`, "echo unsent"},
		{`stile install >/dev/null; stile doctor`, "ok  store"},
	} {
		wantText(t, step[0], u.sh(step[0]), step[1])
	}
}

// wantAllOf checks that now holds all that then held. It may have more fields.
func wantAllOf(t *testing.T, at string, then, now gjson.Result) {
	t.Helper()
	if !then.IsObject() && !then.IsArray() && then.Raw != now.Raw || then.IsArray() && len(then.Array()) != len(now.Array()) {
		t.Errorf("%s was %s, and is %s", at, then.Raw, now.Raw)
	} else if then.Type == gjson.JSON {
		for key, part := range then.ForEach {
			wantAllOf(t, at+"."+key.String(), part, now.Get(gjson.Escape(key.String())))
		}
	}
}
