package importer

import (
	"regexp"
	"strings"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// An importedRule is an entry in stile's terms. It has one of rule, path, outside and judge.
type importedRule struct {
	entry
	action effect.Action
	// caveat says how the result differs from the entry.
	caveat string
	// lost is the pattern of a restriction that path cannot express. The caveat then says why.
	lost string

	rule    *config.Rule
	path    *importedPath
	outside *importedOutside
	judge   []setting
}

// access is what a rule about paths speaks of.
type access uint8

const (
	reading access = 1 << iota
	writing
)

type importedPath struct {
	config.PathRule
	access access
	// sparesProject says that a denial does not hold in a project that lies under it.
	sparesProject bool
	// excepts says that an allow is meant to win over a wider denial of its own file.
	excepts bool
}

type importedOutside struct {
	rule effect.Rule // OutsideRead or OutsideWrite
	// shellOnly leaves the file tools free to read.
	shellOnly bool
}

// A setting is a key under [judge], with its value spelled in TOML.
type setting struct{ key, literal string }

func (e entry) propose(imp importedRule) {
	imp.entry = e
	e.from.imported = append(e.from.imported, imp)
}

func (e entry) proposeRule(rule config.Rule) {
	e.propose(importedRule{action: rule.Action, rule: &rule})
}

// proposeCommand takes a pattern for a command's text, in which * is any text.
func (e entry) proposeCommand(pattern string, action effect.Action, reason string) {
	rule := config.Rule{Command: strings.Join(strings.Fields(pattern), " "), Action: action, Reason: reason}
	if action != effect.Allow && !isPlain(rule.Command) {
		rule = asRegex(rule)
	}
	e.proposeRule(rule)
}

// isPlain reports whether a pattern reads the same before and after the shell has
// expanded it. Other tools match the text as typed, and a command rule the result.
func isPlain(pattern string) bool {
	program, _, _ := strings.Cut(pattern, " ")
	return !strings.ContainsAny(pattern, "\"'`\\$~|&;<>(){}[]?#") && !strings.Contains(program, "=") && !strings.HasPrefix(program, "/")
}

// asRegex returns a rule that matches the command as typed, wherever it stands in a call.
func asRegex(rule config.Rule) config.Rule {
	pattern, anyArguments := strings.CutSuffix(rule.Command, " *")
	end := `\s*($|[;&|)<>\n` + "`" + `]|\s\d>)`
	if anyArguments {
		end = `($|[\s;&|)<>` + "`])"
	}
	body := strings.NewReplacer(`\\\*`, `\*`, `\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(pattern))
	rule.Command, rule.Regex = "", `(^|[\s;&|(`+"`])"+body+end
	return rule
}

// proposePath takes an absolute path, or one from the project's folder. A wildcard
// at its end, after a slash, stands for the folder.
func (e entry) proposePath(pattern string, action effect.Action, want importedPath) {
	sys := e.from.sys
	for strings.HasSuffix(pattern, "/*") || strings.HasSuffix(pattern, "/**") {
		pattern = strings.TrimRight(pattern, "*")
	}
	fixed, wild := pattern, strings.IndexAny(pattern, "*?[")
	if wild >= 0 {
		fixed = pattern[:strings.LastIndex(pattern[:wild], "/")+1]
	}
	placed := sys.IsAbs(fixed) || e.from.inProject()
	want.Path = sys.Abs(e.from.dir, fixed)
	switch {
	case strings.HasPrefix(pattern, "~"), strings.HasPrefix(pattern, "$"), strings.HasPrefix(pattern, "!"):
		e.note(Unsupported, "stile cannot tell which path this is")
	case action == effect.Allow && e.from.isProjectWork(pattern, wild >= 0):
		e.note(Needless, projectWork)
	case action == effect.Allow && (wild >= 0 || !placed):
		e.note(Unsupported, whyNoPath(pattern, action, wild >= 0))
	case wild >= 0, !placed, action == effect.Ask:
		e.propose(importedRule{action: action, path: &want, lost: pattern, caveat: whyNoPath(pattern, action, wild >= 0)})
		if placed {
			e.from.lostRestrictions = append(e.from.lostRestrictions, want.Path)
		}
	case action == effect.Allow:
		want.Kind = config.PathAllow
		e.propose(importedRule{action: action, path: &want})
	case want.sparesProject && (sys.Within(sys.Home, want.Path) || sys.Within(e.from.workspace.Root(), want.Path)):
		e.note(Unsupported, `in stile it would close your projects too: outside_read and outside_write = "deny" come nearest`)
	case want.access == writing:
		want.Kind = config.PathProtected
		e.propose(importedRule{action: action, path: &want, caveat: "file tools are denied there, but a shell command that would change it asks"})
	default:
		e.propose(importedRule{action: action, path: &want})
	}
}

const projectWork = "stile already allows work in the project, and asks about its secrets"

// isProjectWork reports whether a pattern that stile cannot place stays in the project.
func (s *source) isProjectWork(pattern string, wild bool) bool {
	if !s.inProject() {
		return !s.sys.IsAbs(pattern) && !strings.Contains(pattern, "..")
	}
	return wild && s.sys.Within(s.sys.Abs(s.dir, pattern), s.dir)
}

func whyNoPath(pattern string, action effect.Action, wild bool) string {
	why := "your own file cannot name a path in every project: put it in each project's .stile.toml"
	switch {
	case action == effect.Ask:
		why = "stile can close a path, but not ask about one"
	case wild:
		why = "stile's paths have no wildcards: name the files or their folder"
	}
	if action != effect.Allow && loss.MayBeSecret(strings.ReplaceAll(pattern, "*", "x")) {
		why += " (it asks before a project secret is read)"
	}
	return why
}
