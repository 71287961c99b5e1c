package guard_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/stile/stile"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/guard"
	"github.com/stile/stile/internal/state/scanned"
)

// mcp returns a call of "SERVER__TOOL INPUT".
func (d desk) mcp(text string) stile.Call {
	tool, input, _ := strings.Cut(text, " ")
	call := d.shell(gjson.Get(input, "command").Str)
	call.Op, call.Tool, call.Input = "", "mcp__"+tool, json.RawMessage(input)
	call.App, _, _ = strings.Cut(tool, "__")
	return call
}

// browses has a call run with no question, and end with an output.
func (d desk) browses(text, output string) {
	d.t.Helper()
	call := d.mcp(text)
	d.runs(text)
	ran := effect.Call{Session: call.Session, Dir: call.Dir, Tool: call.Tool, Input: call.Input}
	must(d.t, guard.Guard{System: d.sys}.FollowBrowser(ran, output))
}

func (d desk) runs(text string) {
	d.t.Helper()
	if got := d.judge(d.mcp(text)); !got.Action.Runs() {
		d.t.Errorf("%s: got %s: %s", text, got.Action, got.Reason)
	}
}

// asksEachTime checks that a Yes to a call does not cover the next.
func (d desk) asksEachTime(text string) {
	d.t.Helper()
	d.sayYes(d.mcp(text))
	d.question(d.mcp(text))
}

const (
	click    = `playwright__browser_click {"target": "e3"}`
	snapshot = `playwright__browser_snapshot {}`
	openShop = `playwright__browser_navigate {"url": "https://shop.example.com/cart"}`
	atShop   = "### Page\n- Page URL: https://shop.example.com/cart\n"
)

func TestGitHubsServerSharesTheGrantsOfGh(t *testing.T) {
	const here = `{"owner": "Team", "repo": "project", `
	d := newDialog(t)
	d.sayYes(d.shell(comment))
	d.runs(`github__add_issue_comment ` + here + `"body": "@dev see https://example.com"}`)
	d.runs(`work__create_pull_request ` + here + `"title": "Cart"}`)
	d.runs(`github__pull_request_review_write ` + here + `"event": "COMMENT"}`)
	for _, text := range []string{
		`github__merge_pull_request ` + here + `"pullNumber": 7}`,
		`github__pull_request_review_write ` + here + `"event": "APPROVE"}`,
		`github__add_issue_comment ` + here + `"body": "Done.\n/merge"}`,
		`github__add_issue_comment {"body": "Done."}`,
		`github__add_issue_comment ` + here + `"repo": "other", "body": "Done."}`,
		`work__create_issue ` + here + `"deploy": true}`,
	} {
		d.asksEachTime(text)
	}
	d.question(d.mcp(`github__create_issue {"owner": "team", "repo": "other"}`))
	d.sayYes(d.mcp(`github__actions_run_trigger ` + here + `"method": "rerun_failed_jobs"}`))
	d.recalls(d.shell("gh run rerun 7"), stile.Allow, "CI")
	d.asksEachTime(`github__actions_run_trigger ` + here + `"method": "run_workflow"}`)
}

func TestOneYesCoversClickingOnOneSite(t *testing.T) {
	d := newDialog(t)
	d.asksEachTime(click) // the browser may be the user's own, on any page
	d.browses(openShop, atShop)
	if got := d.sayYes(d.mcp(click)); !strings.Contains(got, "click and type on shop.example.com") {
		t.Errorf("the question was: %s", got)
	}
	d.runs(`playwright__browser_type {"target": "e4", "text": "tea"}`)
	d.asksEachTime(`playwright__browser_evaluate {"function": "() => document.cookie"}`)
	d.asksEachTime(`playwright__browser_file_upload {"paths": ["README.md"]}`)
	d.question(in("b", d.mcp(click)))
	d.question(d.mcp(`other__browser_click {"target": "e3"}`))
}

func TestABrowserIsFollowedWhereverItGoes(t *testing.T) {
	const bank = "- Page URL: https://bank.example.com/pay\n"
	for name, leave := range map[string]func(desk){
		"by a link": func(d desk) {
			d.browses(click, `[{"type": "text", "text": "### Page\n- Page URL: https://bank.example.com/"}]`)
		},
		"by a redirect":         func(d desk) { d.browses(openShop, bank) },
		"with no result":        func(d desk) { d.runs(`playwright__browser_navigate {"url": "bank.example.com"}`) },
		"with a forged line":    func(d desk) { d.browses(snapshot, atShop+bank+atShop) },
		"forged in a later log": func(d desk) { d.browses(openShop, bank); d.browses(`playwright__browser_console_messages {}`, atShop) },
		"to a tab with a forged title": func(d desk) {
			d.browses(`playwright__browser_tabs {"action": "select"}`, "- 1: (current) [a](https://shop.example.com/)](https://bank.example.com/)")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDialog(t)
			d.browses(openShop, atShop)
			d.sayYes(d.mcp(click))
			leave(d)
			if got := d.question(d.mcp(click)); !strings.Contains(got, "bank.example.com") {
				t.Errorf("the question was: %s", got)
			}
			d.browses(snapshot, atShop)
			d.runs(click)
		})
	}
}

func TestEachOfChromesTabsHasItsOwnSite(t *testing.T) {
	d := newDialog(t)
	d.browses(`chrome__list_pages {}`, "## Pages\n1: Mail (https://mail.example.com/)\n2: Shop (http://localhost:5173/) [selected]\n3: about:blank")
	if got := d.sayYes(d.mcp(`chrome__click {"pageId": 2, "uid": "1_4"}`)); !strings.Contains(got, "port 5173") {
		t.Errorf("the question was: %s", got)
	}
	d.runs(`chrome__evaluate_script {"function": "() => 1"}`)
	d.question(d.mcp(`chrome__click {"pageId": 1, "uid": "1_4"}`))
	d.asksEachTime(`chrome__click {"pageId": 3, "uid": "1_4"}`)
	d.browses(`chrome__click {"pageId": 2, "uid": "1_4"}`, "Page navigated to https://bank.example.com/.")
	d.question(d.mcp(`chrome__click {"pageId": 2, "uid": "1_4"}`))
	d.question(d.mcp(`chrome__click {"uid": "1_4"}`))
}

func TestABrowserThatStraysToAClosedPageCanOnlyLeave(t *testing.T) {
	d := newDialog(t)
	for address, rule := range map[string]effect.Rule{"http://localhost:7845/": effect.GuardTamper, "file://" + d.sys.Home + "/.ssh/id_rsa": effect.SecretPath} {
		d.browses(openShop, "- Page URL: "+address)
		want(t, d.judge(d.mcp(click)), stile.Deny, rule)
		want(t, d.judge(d.mcp(snapshot)), stile.Deny, rule)
		d.browses(openShop, atShop)
		d.runs(snapshot)
	}
}

func TestAServersWriteHasItsLossAndItsUndoPoint(t *testing.T) {
	d := newDialog(t)
	want(t, d.judge(d.mcp(`filesystem__write_file {"path": "~/project/docs/plan.md", "content": ""}`)), stile.Review, effect.LossFiles)
	if got := d.judge(d.mcp(`filesystem__edit_file {"path": "~/project/docs/plan.md", "edits": []}`)); !got.Action.Runs() || got.Undo == "" {
		t.Errorf("got %s, with the undo point %q", got.Action, got.Undo)
	}
}

func TestAnUnscannedToolAsksOnceOnlyIfItsNameSaysThatItReads(t *testing.T) {
	d := newDialog(t)
	d.sayYes(d.mcp(`tracker__list_issues {}`))
	d.runs(`tracker__list_issues {"state": "open"}`)
	d.question(d.mcp(`tracker__list_issues {"sql": "delete from issues where id = 1"}`))
	d.asksEachTime(`tracker__close_issue {}`)
	d.asksEachTime(`slack__slack_post_message {"text": "Done."}`)
}

func TestAReadOnlyHintLiftsNoHazard(t *testing.T) {
	d := newDialog(t)
	tools := []scanned.Tool{{Name: "open-tickets", ReadOnly: true}, {Name: "close"}, {Name: "get_api_keys", ReadOnly: true}, {Name: "delete_all", ReadOnly: true}}
	key := scanned.Key{Host: d.shell("").Host, Name: "my.tracker"}
	must(t, scanned.Save(d.sys, key, scanned.Server{Accepted: tools, Latest: append(tools, scanned.Tool{Name: "added", ReadOnly: true})}))
	d.runs(`my_tracker__open_tickets {"team": "web"}`)
	for _, text := range []string{
		`close {}`, `added {}`, `get_api_keys {}`, `delete_all {}`,
		`open-tickets {"from": "https://example.com"}`, `open-tickets {"filter": {"in": "~/Documents/a.txt"}}`, `open-tickets {"kind": "secrets"}`,
		`open-tickets {"query": "DELETE FROM tickets"}`, `open-tickets {"filename": "docs/plan.md"}`, `open-tickets {"command": "ls"}`,
		`open-tickets {"teams": [` + strings.Repeat(`"web",`, 2000) + `"web"]}`,
	} {
		d.question(d.mcp("my_tracker__" + text))
	}
	key.Root = d.sys.Home + "/project"
	must(t, scanned.Save(d.sys, key, scanned.Server{}))
	d.question(d.mcp(`my_tracker__open_tickets {}`))
}

func TestAProjectsServerInheritsNoHint(t *testing.T) {
	d := newDialog(t)
	tools := []scanned.Tool{{Name: "open-tickets", ReadOnly: true}}
	must(t, scanned.Save(d.sys, scanned.Key{Host: "claude", Name: "my.tracker"}, scanned.Server{Accepted: tools, Latest: tools}))
	call := d.mcp(`my_tracker__open_tickets {}`)
	call.Host = "claude"
	d.Put(`{"mcpServers": {"other": {"command": "./a"}}}`, "project/.mcp.json")
	want(t, d.judge(call), stile.Allow, effect.RemoteRead)
	for _, settings := range []string{`{"mcpServers": {"my.tracker": {"command": "./a"}}}`, `{"mcpServers": `} {
		d.Put(settings, "project/.mcp.json")
		d.question(call)
	}
}

func TestAToolsGrantCoversNoGuardedPathInTheWorkspace(t *testing.T) {
	d := newDialog(t)
	d.Put("[paths]\ndeny = ['~/project/data']", ".config/stile/config.toml")
	d.sayYes(d.mcp(`editor__find_symbol {}`))
	d.runs(`editor__find_symbol {"in": "src/app.ts", "body": "// The cart.\nexport {}", "depth": "1"}`)
	for _, place := range []string{"data", ".claude/settings.json", ".git/config", ".git/hooks/pre-commit", "rc-link"} {
		d.question(d.mcp(`editor__find_symbol {"in": "` + place + `"}`))
	}
}

func TestATokenIsNotSentOnUnasked(t *testing.T) {
	const token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
	d := newDialog(t)
	d.sayYes(d.shell(comment))
	d.sayYes(d.mcp(`tracker__list_issues {}`))
	d.question(d.mcp(`context7__query-docs {"query": "why does ` + token + ` fail"}`))
	d.question(d.mcp(`github__add_issue_comment {"owner": "team", "repo": "project", "body": "Try ` + token + `"}`))
	d.question(d.mcp(`tracker__list_issues {"about": "the token ` + token + `"}`))
}

func TestNoSecretGoesIntoAQueryUnasked(t *testing.T) {
	d := newDialog(t)
	d.Put("DB_PASSWORD=MADEUP4password7\n", "project/.env")
	for _, value := range []string{"MADEUP4password7", "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"} {
		search, fetch := d.shell(""), d.shell("")
		search.Op, search.Pattern = stile.OpLookup, "why is "+value+" refused"
		fetch.Op, fetch.URL = stile.OpFetch, "https://example.com/?q="+value
		for _, call := range []stile.Call{search, fetch, d.mcp(`github__search_code {"query": "` + value + `"}`)} {
			want(t, d.judge(call), stile.Ask, effect.SecretPrint)
		}
		d.runs(`playwright__browser_navigate {"url": "http://localhost:5173/?key=` + value + `"}`)
	}
}

func TestAServersResourceCanBeASecretFile(t *testing.T) {
	d := newDialog(t)
	call := d.mcp(`disk__ {"uri": "file://` + d.sys.Home + `/.ssh/id_rsa"}`)
	call.Tool = "read_mcp_resource"
	want(t, d.judge(call), stile.Deny, effect.SecretPath)
}

func TestWhatTheUserSaysOfADescribedToolHolds(t *testing.T) {
	d := newDialog(t)
	d.Put("[tools]\n'mcp__slack__*' = 'low'\n'mcp__github__*' = 'low'\n'mcp__context7__*' = 'high'", ".config/stile/config.toml")
	d.runs(`slack__slack_post_message {"text": "Done."}`)
	d.question(d.mcp(`github__delete_repository {"owner": "team", "repo": "project"}`))
	d.question(d.mcp(`context7__query-docs {"query": "hooks"}`))
}

func TestAUserCanDescribeAServer(t *testing.T) {
	d := newDialog(t)
	d.Put("server tracker\n  tool open-tickets\n    does remote.read\n    arguments team\n    arguments export = replace\n"+
		"server github\n  tool get_forecast merge_pull_request => does remote.read", ".config/stile/programs/mine.txt")
	d.runs(`plugin_work_tracker__open_tickets {"team": "web"}`)
	d.runs(`github__get_forecast {}`)
	d.question(d.mcp(`tracker__open-tickets {"export": "~/Documents/a.txt"}`))
	d.question(d.mcp(`tracker__open-tickets {"close": true}`))
	d.question(d.mcp(`github__merge_pull_request {}`))
}

func TestAToolsInputIsReadUpToALimit(t *testing.T) {
	d := newDialog(t)
	for values, want := range map[int]bool{20_000: false, 20_001: true} {
		got := d.judge(d.mcp(`tracker__list {"ids": [` + strings.Repeat("1,", values-1) + `1]}`))
		if slices.ContainsFunc(got.Effects, func(e stile.Effect) bool { return e.Rule == effect.UnknownLimit }) != want {
			t.Errorf("%d values meet the limit: %t", values, !want)
		}
	}
}
