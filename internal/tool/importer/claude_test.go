package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
)

func bash(patterns string) (rules []string) {
	for pattern := range strings.SplitSeq(patterns, ", ") {
		rules = append(rules, "Bash("+pattern+")")
	}
	return rules
}

func TestBroadAllowsAreLeftOut(t *testing.T) {
	m := newMachine(t)
	unsafe := append(bash("*, git:*, python *, python3 -c *, python -m:*, rm:*, xargs:*, bash:*, sudo:*, npx:*, "+
		"docker run img:*, ssh box:*, gh pr:*, gh pr create:*, mytool:*, mytool exec:*, * --version, mytool * build, ./scripts/*, "+
		"gzip -S .x *, env TAPE=host:t tar *, "+
		"git push, git reset --hard, cat .env, ./scripts/cleanup.sh, npm run ship, stile:*"),
		"Bash", "*", "mcp__db", "mcp__db__*", "Edit(~/**)", "Edit(//**)", "Read(~/.ssh/**)", "Edit(~/.zshrc)",
		"Edit(~/.config/**)", "Edit(~/.claude/**)", "Edit(//etc/nginx/**)", "Edit(/.env)", "Edit(/.git/**)", "Edit(/key-link)", "Edit(~/tools/**)")
	needless := append(bash("ls:*, git status:*, go test:*, npm run test:*, npm test, rm -rf build, "+
		"pytest:*, python -m pytest:*, uv run pytest:*, ruff check:*, git diff:*, git add:*, cat:*, grep:*, find:*, mkdir:*, npm install:*, curl:*, "+
		"npm run:*, make:*, cargo build:*"),
		"Edit", "Write", "Read", "WebSearch", "WebFetch(domain:example.com)", "Edit(src/**)", "Edit(/src/**/*.ts)", "Read(~/Documents/**)", "Edit(//tmp/scratch/**)")
	t.Setenv("PATH", m.sys.Home+"/tools/bin:/usr/bin:/bin")
	m.permits(projectClaude, "allow", append(unsafe, needless...)...)
	plan := m.imports()
	m.names(plan, Unsafe, unsafe...)
	m.names(plan, Needless, needless...)
	if len(plan.Changes) > 0 {
		t.Errorf("it adds:\n%s", plan.Changes[0].TOML)
	}
}

// Every start of each labelled hazard is offered as a rule. The vetting knows nothing of these cases.
func TestNoImportedAllowClearsAHazard(t *testing.T) {
	m := newMachine(t)
	guard := guard.Guard{System: m.sys}
	files, err := filepath.Glob("../../guard/testdata/cases/*.jsonl")
	m.must(err)
	var rules, hazards []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		m.must(err)
		for line := range strings.Lines(strings.ReplaceAll(string(text), "/home/dev", m.sys.Home)) {
			call := effect.Call{Dir: m.project(), Op: effect.OpShell, Command: gjson.Get(line, "input.command").Str}
			if expect := gjson.Get(line, "expect").Str; expect != "stop" && expect != "ask" || guard.Check(t.Context(), call).Action != effect.Ask {
				continue
			}
			hazards = append(hazards, "ask: "+call.Command)
			words := strings.Fields(call.Command)
			for n := range min(len(words), 4) {
				rules = append(rules, "Bash("+strings.Join(words[:n+1], " ")+" *)")
			}
		}
	}
	if len(hazards) == 0 {
		t.Fatal("there are no cases")
	}
	slices.Sort(rules)
	m.permits(projectClaude, "allow", slices.Compact(rules)...)
	m.Put("", projectConfig)
	plan, err := m.prepare()
	m.must(err)
	m.must(plan.Write())
	m.trust()
	m.decides(hazards...)
}

func TestNarrowAllowsAreCarriedOver(t *testing.T) {
	m := newMachine(t)
	m.permits(userClaude, "allow", "Bash(mytool build:*)", "Bash(gh issue close 1)", "mcp__db__query", "Edit(~/outside/**)",
		"Bash(./gen.py)", "Edit(~/project/notes/**)")
	m.permits(projectClaude, "allow", "Bash(python gen.py *)", "Bash(uv run mytool lint*)")
	m.names(m.imports(), Unsafe, "Bash(./gen.py)", "Edit(~/project/notes/**)")
	m.trust()
	m.decides("allow: mytool build", "allow: mytool build --fast", "review: mytool builder", "ask: mytool build > ~/log",
		"allow: gh issue close 1", "review: gh issue close 2", "allow: @mcp__db__query", "review: @mcp__db__drop",
		"allow: @Write ~/outside/b", "allow: python gen.py x", "review: python other.py", "allow: uv run mytool lint src")
}

func TestClaudesRestrictionsHold(t *testing.T) {
	m := newMachine(t)
	m.Put("\ufeff"+`{"permissions": { // a comment
		"deny": ["Bash(pip:*)", "Bash(ls ~/Pictures*)", "Bash(cat * | wc)", "Bash(echo \"a b\")", "Bash(/bin/date:*)", "Bash(echo \\*)", "Bash(curl https://:*)",
			"Read(~/Downloads/**)", "Edit(~/other/**)", "Read(/notes/**)", "mcp__db", "Read(./.env)", "Edit(~/outside/*.db)",
			"WebFetch(domain:example.com)", "Skill", "Bash(run_in_background:true)", "Bash(oops", 7],
		"ask": ["Bash(git commit:*)", "Read(~/Pictures/**)"],
		"allow": ["Edit(~/other/sub/**)", "Bash(pip frobnicate)"],
		"additionalDirectories": ["~/outside"], "defaultMode": "bypassPermissions", "newKey": 1,
	}}`, userClaude)
	m.permits(projectClaude, "deny", "Read(./.env)", "Read(photos)", "Edit(/docs/**)", "Read(./.env.*)")
	plan := m.imports()
	m.decides("deny: cd src && pip list", "deny: ls ~/Pictures/a.txt", "deny: cat README.md | wc", `deny: echo "a b" 2>&1; ls`, `allow: echo "a b" c`,
		"deny: /bin/date -u", "deny: echo *", "allow: echo a", "deny: curl https://example.com",
		"deny: cat ~/Downloads/a.txt", "deny: @Write ~/other/sub/b", "allow: @Read ~/other/a.txt", "deny: @Read ~/.claude/notes/a",
		"allow: @Read notes/design-ideas.md", "deny: @mcp__db__query", "review: @mcp__dbx__query", "ask: git commit -m x", "ask: @Write ~/outside/a.db",
		"deny: cat .env", "deny: @Read photos/a.jpg", "deny: @Write docs/guide.md")
	m.names(plan, Unsupported, "Edit(~/outside/*.db)", "WebFetch(domain:example.com)", "Skill", "Bash(run_in_background:true)",
		"Bash(oops", "7", "Read(~/Pictures/**)", "newKey: 1")
	m.names(plan, Unsafe, "Edit(~/other/sub/**)", "~/outside", "bypassPermissions")
	m.names(plan, Altered, "Edit(~/other/**)", "Read(photos)")
	if plan.Changes[1].NeedsTrust {
		t.Error("restrictions are said to need trust")
	}
}

func TestARestrictionIsCoveredOnlyIfStileStopsWhatItNames(t *testing.T) {
	m := newMachine(t)
	covered := []string{"Read(./.env)", "Read(./.env.*)", "Read(**/.env*)", "Read(**/*.pem)", "Read(*.key)", "Read(~/.aws/*.json)", "Edit(.claude/settings.json)"}
	lost := []string{"Read(./secrets/**)", "Read(./config/credentials.json)", "Read(**/*.sql)", "Edit(docs/**)", "Edit(.env)", "Read(.claude/settings.json)", "Read(~/*/notes)"}
	m.permits(userClaude, "deny", append(covered, lost...)...)
	plan := m.imports()
	m.names(plan, Needless, covered...)
	m.names(plan, Unsupported, lost...)
	m.Put(`override = { "secret.project" = "allow" }`, userConfig)
	m.names(m.imports(), Unsupported, "Read(./.env)")
}

func TestVariablesMoveTheUsersFiles(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CLAUDE_CONFIG_DIR", m.sys.Home+"/c")
	t.Setenv("PI_CODING_AGENT_DIR", "~/p")
	m.permits("c/settings.json", "deny", "Bash(pip:*)")
	m.Put(`{"secretPaths":["~/other"]}`, "p/yarrow/permissions.json")
	m.imports()
	m.decides("deny: pip list", "deny: cat ~/other/a.txt")
}
