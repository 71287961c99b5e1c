package gemini

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/textfile"
)

func saveMemory(u *host.Use) {
	u.Call.Path, u.Call.Changes = agentpaths.Gemini.Dir(u.System)+"/GEMINI.md", []effect.Change{{New: u.Need("fact")}}
}

// amendSearch has a glob stand in for no_ignore, since both reach what git ignores.
func amendSearch(u *host.Use) {
	if u.Arg("no_ignore").Bool() && (u.Call.Glob == "" || u.Call.Glob[0] == '!') {
		u.Call.Glob = "*"
	}
}

// fetch takes both fields, since a setting decides which of them Gemini reads.
func fetch(u *host.Use) {
	call := u.Call
	add := func(address string) {
		call.Op, call.URL = effect.OpFetch, strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "").Replace(address) // as browsers read it
		u.Parts = append(u.Parts, call)
	}
	if address := host.TrimSpace(u.May("url")); address != "" {
		add(address)
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(u.May("prompt"), "\ufeff", " ")) {
		if strings.Contains(word, "://") {
			add(word)
		}
	}
}

// readMany takes each glob for a search that matches every line.
func readMany(u *host.Use) {
	call := u.Call
	for _, included := range u.Arg("include").Array() {
		one, pattern := call, strings.ReplaceAll(included.Str, `\`, "/")
		one.Op, one.Path = effect.OpRead, host.Absolute(u, pattern)
		if info, err := os.Stat(one.Path); err != nil || info.IsDir() {
			folder, glob := doublestar.SplitPattern(pattern)
			one.Op, one.Path, one.Glob, one.Pattern = effect.OpSearch, host.Absolute(u, folder), glob, "."
			if strings.Contains(glob, "..") || strings.Contains(pattern, "(") || strings.Contains(glob, "{/") || strings.Contains(glob, ",/") {
				one = call // such a glob may lead anywhere
			}
		}
		u.Parts = append(u.Parts, one)
	}
}

func readPlan(u *host.Use) {
	sys := u.System
	file := sys.Abs(plansFolder(), host.TrimSpace(u.Arg("plan_filename").Str))
	if !sys.IsAbs(plansFolder()) || !sys.Within(sys.Real(file), sys.Real(plansFolder())) {
		u.Fail(errors.New("the plan is not in Gemini's plans folder"))
		return
	}
	plan, err := textfile.Read(file)
	if err != nil {
		u.Fail(fmt.Errorf("the plan %s cannot be read: %w", file, err))
	}
	u.Call.Plan = string(plan)
}

// toolFile resolves the path of a tool that reads or writes one file.
func toolFile(u *host.Use, written string) string {
	written = strings.ReplaceAll(written, "\x00", "")
	if written == "" {
		return ""
	}
	return decoded(u, withoutMention(u, written))
}

// withoutMention drops the @ by which a user mentions a file, unless something is really named so.
func withoutMention(u *host.Use, p string) string {
	named, mentioned := strings.CutPrefix(p, "@")
	stripped := strings.TrimLeft(named, `/\`)
	if !mentioned || stripped == "" || host.Exists(host.Absolute(u, p)) {
		return p
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(p, `\`, "/"), "/")
	if stripped == named && host.Exists(host.Absolute(u, first)) {
		return p
	}
	return stripped
}

// decoded makes a path absolute and undoes its %-escapes. Some tools do that a
// second time, after following links, so a path that would change again is a fault.
func decoded(u *host.Use, written string) string {
	p := host.Absolute(u, unescaped(host.Absolute(u, written)))
	if target := u.System.Real(p); unescaped(target) != target {
		u.Fail(fmt.Errorf("the path %q holds %%-escapes that Gemini may read in two ways", written))
	}
	return p
}

// unescaped is JavaScript's decodeURIComponent, and leaves alone what that would reject.
func unescaped(p string) string {
	if text, err := url.PathUnescape(p); err == nil && utf8.ValidString(text) {
		return text
	}
	return p
}

// editedFile pins a relative path at which there is nothing. Gemini would search
// for any file whose path ends so, and for settings.json find its own.
func editedFile(u *host.Use, written string) string {
	p := toolFile(u, written)
	if creates := u.Arg("old_string").Str == ""; creates || p == "" || u.System.IsAbs(written) || host.Exists(p) {
		return p
	}
	if plan := u.System.Abs(plansFolder(), written); u.System.IsAbs(plansFolder()) && host.Exists(plan) { // as in Gemini's plan mode
		p = decoded(u, plan)
	}
	u.Pin("file_path", p)
	return p
}

// shellFolder pins a folder that is reached by a link, since where `cd ..` leads
// from there depends on how Gemini starts the shell.
func shellFolder(u *host.Use, written string) string {
	if written == "" {
		return u.Event.Call.Dir
	}
	dir := host.Absolute(u, written)
	target := u.System.Real(dir)
	if target != dir {
		u.Pin("dir_path", target)
	}
	return target
}

func plansFolder() string { return os.Getenv("GEMINI_PLANS_DIR") }
