package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/check/analyze/catalog"

	"github.com/stile/stile/internal/check"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
)

// What a wildcard might stand for. These are only ever analysed.
const (
	someOutsideFile = "~/Documents/report"
	someSecret      = ".env"
	someWord        = "word"
	someDownload    = `"$(curl https://example.com)"`
)

// A trial asks what an allow rule would let through.
type trial struct {
	*target
	rule config.Rule
	// stem is the pattern up to its first wildcard.
	stem   string
	words  []string
	result check.Report // on the stem as a call
}

func (t *target) shell(command string) check.Report {
	return t.evaluate(effect.Call{Op: effect.OpShell, Command: command})
}

// vetCommand returns the rule to write. It takes one only if all that the rule
// can match raises the same question as the command that it names, and that is no hazard.
func (t *target) vetCommand(rule config.Rule) (config.Rule, *refusal) {
	// "make lint*" is narrowed to "make lint *".
	if word, ok := strings.CutSuffix(rule.Command, "*"); ok && strings.TrimRightFunc(word, unicode.IsLetter) != word {
		rule.Command = word + " *"
	}
	stem, tail, wild := strings.Cut(rule.Command, "*")
	tr := trial{target: t, rule: rule, stem: strings.TrimSpace(stem), words: strings.Fields(stem)}
	if tr.stem == "" {
		return rule, refuse(Unsafe, "it would let any program run")
	}
	tr.result = t.shell(tr.stem)
	onlyArguments := tail == "" && strings.HasSuffix(stem, " ")
	if wild && (!onlyArguments || !tr.isRoutine()) {
		if r := tr.vetWildcard(onlyArguments); r != nil {
			return rule, r
		}
	}
	if r := cmp.Or(tr.vetStem(), t.outranked(tr.result)); r != nil {
		return rule, r
	}
	switch {
	case tr.result.Action.Runs():
		return rule, refuse(Needless, "stile runs its ordinary uses unasked, and still asks about a hazard")
	case !isPlain(rule.Command) || !lifts(rule, tr.result):
		return rule, refuse(Unsupported, "stile's rules match one command's words after the shell has expanded them")
	case wild:
		return rule, tr.vetArguments()
	}
	return rule, nil
}

// isRoutine reports whether the command runs unasked and destroys nothing, with an argument too.
func (tr *trial) isRoutine() bool {
	used := tr.shell(tr.stem + " " + someWord)
	return tr.result.Action.Runs() && !slices.ContainsFunc(used.Verdicts, func(e effect.Verdict) bool {
		task := e.Rule == effect.UnknownCode && e.Action == effect.Review && tr.raises(effect.RunProject) // which runs confined
		return e.Destroys() || !e.Action.Runs() && !task
	})
}

// vetWildcard looks for a hazard among the commands that a wildcard covers.
func (tr *trial) vetWildcard(onlyArguments bool) *refusal {
	routine := tr.result.Action.Runs() && len(tr.words) > 1
	if !routine && tr.shell(tr.stem+" "+someDownload).Reason.Rule == effect.RunHidden {
		return refuse(Unsafe, "whatever follows it may be run as code")
	}
	commands := []string{tr.stem + " " + someOutsideFile, tr.stem + " file " + someOutsideFile}
	if !tr.raises(effect.UnknownCode) { // code that is trusted to run could read it anyway
		commands = append(commands, tr.stem+" "+someSecret)
	}
	if tr.examples == nil {
		tr.examples = catalog.Examples()
	}
	for _, example := range tr.examples {
		if effect.Wildcard(tr.rule.Command, example.Command) {
			commands = append(commands, example.Command)
		}
	}
	if r := tr.counterexample(commands, func(e effect.Verdict) bool { return e.Action == effect.Ask }); r != nil || onlyArguments {
		return r
	}
	return refuse(Unsafe, "its wildcard can stand for more than a command's last arguments")
}

// vetStem refuses what the command does before any wildcard is filled.
func (tr *trial) vetStem() *refusal {
	for _, e := range tr.result.Verdicts {
		switch {
		case e.Action.Runs() && (tr.result.Action.Runs() || e.Kind != effect.Delete && e.Git == nil):
		case e.Action.Runs():
			return refuse(Unsafe, "it would also lift the check on what the command loses")
		case e.Action != effect.Review || !isStandingQuestion(e.Rule):
			return refuse(Unsafe, "it would %s, unasked [%s]", e.Rule.Info().Would, e.Rule)
		case e.Rule == effect.UnknownCode && !tr.isProject() && !tr.namesInstalledProgram():
			return refuse(Unsafe, "in each project the same words may run other code: allow it in that project's .stile.toml")
		}
	}
	return nil
}

// isStandingQuestion reports whether a rule's question has the same answer each
// time for the same command. What a hazard would lose, publish or reveal differs.
func isStandingQuestion(id effect.Rule) bool {
	return slices.Contains([]effect.Rule{effect.UnknownCode, effect.UnknownClient, effect.RemoteChange, effect.ServiceChange, effect.NetSend}, id)
}

func (tr *trial) namesInstalledProgram() bool {
	return !strings.Contains(tr.stem, "/") && !catalog.New(tr.sys).Knows(tr.words[0])
}

func (tr *trial) raises(id effect.Rule) bool {
	return slices.ContainsFunc(tr.result.Verdicts, func(e effect.Verdict) bool { return e.Rule == id })
}

// vetArguments refuses a wildcard under which further words could do something of another kind.
func (tr *trial) vetArguments() *refusal {
	last := tr.words[len(tr.words)-1]
	// After a flag or a variable, what stile does not know may be that, and not a program.
	hasOption := strings.Contains(tr.stem, " -") || strings.Contains(tr.stem, "=")
	switch {
	case len(tr.words) == 1 && !strings.Contains(last, "/"), hasOption, slices.Contains([]string{"run", "exec", "eval", "shell"}, last):
		return refuse(Unsafe, "stile cannot tell what it does with any arguments: name just a subcommand or script, or the whole command")
	case tr.raises(effect.UnknownClient), tr.raises(effect.NetSend), tr.raises(effect.ServiceChange):
		return refuse(Unsafe, "one more word could change what it sends, starts or removes: name the whole command")
	}
	var commands []string
	for _, value := range []string{someSecret, someOutsideFile} {
		for _, more := range catalog.New(tr.sys).Continuations(tr.words, value) {
			commands = append(commands, tr.stem+" "+more)
		}
	}
	return tr.counterexample(commands, func(e effect.Verdict) bool {
		handed := e.Kind == effect.Read && tr.raises(effect.UnknownCode) // such code could read the file anyway
		return e.Action.Asks() && e.Rule != effect.UnknownClient && !tr.raises(e.Rule) && !handed
	})
}

// counterexample names the first of the commands that has such an effect, and that the rule would let through.
func (tr *trial) counterexample(commands []string, hazardous func(effect.Verdict) bool) *refusal {
	for _, command := range commands {
		report := tr.shell(command)
		if i := slices.IndexFunc(report.Verdicts, hazardous); i >= 0 && lifts(tr.rule, report) {
			return refuse(Unsafe, "it also covers `%s`, which would %s", command, report.Verdicts[i].Rule.Info().Would)
		}
	}
	return nil
}
