// Package shell works out which commands a shell text may run, in which
// directories and with which words. It runs nothing.
//
// The text is followed along every route: a command may succeed or fail, and
// each route keeps its own directory and variables. What cannot be known is a
// hole in an [effect.Value]. Everything beyond the shell itself, such as
// programs and files, is asked of a [Backend].
//
// Text is read as bash does, and the zsh files hold what zsh does otherwise.
package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// Backend is everything outside the shell: programs, files, and the collector of effects.
type Backend interface {
	// Run is told of a program that may start.
	Run(cmd Command) Result
	// NoteBuiltin is told of a builtin, which the shell follows itself.
	NoteBuiltin(cmd Command)
	// Report is told of an effect of the shell's own.
	Report(at Site, finding effect.Effect)
	// Load calls run with each script that text may stand for, when cmd evaluates or sources it.
	Load(cmd Command, text effect.Value, run func(effect.Value))

	// List is told of a path whose existence is looked at.
	List(at Site, name effect.Value)
	// Read returns a file's content.
	Read(at Site, name effect.Value) effect.Value
	// Write opens a file and returns the function that takes its content.
	Write(at Site, name effect.Value, appends bool) func(effect.Value)
	// Glob returns the words that a pattern matches, if any.
	Glob(at Site, pattern string, options GlobOptions) []effect.Value
	// ResolveDir resolves the symlinks in an absolute path, and reports whether a
	// folder is certainly there.
	ResolveDir(dir string) (resolved string, exists bool)
	// ZshStartup returns the text of the files that the user's zsh reads first.
	ZshStartup() string
}

// GlobOptions are the shell options that widen a pattern.
type GlobOptions struct {
	Hidden, AnyCase bool
	// Some says that the pattern stands for only some of its matches, in any order.
	Some bool
}

// Site is one place in the text, reached by one route.
type Site struct {
	Source string // the command as written
	Script string // the text that Source is a part of
	Dir    string // "" if unknown
	// When are the outcomes of cd that lead here.
	When []string
	// Facts are what the commands that certainly succeeded have proved.
	Facts []string
	// Evaluation numbers the evaluations of the command within one Visit, from 1.
	Evaluation int
	Visit      *Visit
	// Piped and Evaluated say that its output goes straight to another program, or to eval, and so is not shown.
	Piped, Evaluated bool

	node    syntax.Node
	streams streams
	guessed bool
}

// Visit is one arrival at a command, shared by its evaluations on all routes. A loop makes one for each iteration.
type Visit struct{ Evaluations int }

// Command is a command with its words expanded.
type Command struct {
	Site
	Words []effect.Value
	Env   []effect.Var  // the variables that the call has set; a builtin is told of none
	Stdin *effect.Value // nil if nothing is piped or redirected in
}

// Result is what the shell needs to know of a program.
type Result struct {
	Output effect.Value
	// Facts are facts that hold wherever the program is known to have succeeded.
	Facts []string
}

// Script is a shell text and the state it starts in.
type Script struct {
	// Command starts the shell. Its Words are $0 and the arguments.
	Command
	Text effect.Value
	// Shell may name options, and Dialect is the one of its dialects to read in.
	Shell   effect.Shell
	Dialect effect.Dialect
	// OwnProcess is set for a script in a shell of its own. An agent's command is not: the agent may run
	// it inside a list, where set -e does nothing.
	OwnProcess bool
	// SkipsHoleCheck leaves it to the caller to report the holes in Text.
	SkipsHoleCheck bool
}

// The limits, which docs/limits.md states.
const (
	// MaxText is the length of a command, a script or a value.
	MaxText    = 4 << 20
	maxDepth   = 24  // of scripts
	maxNesting = 100 // of commands in one script
)

// Shell follows the texts of one call. A Backend may call Run again from within Run.
type Shell struct {
	backend Backend
	sys     paths.System
	budget  *Budget
	parser  *syntax.Parser
	depth   int
	jobs    int // background jobs started so far
	loops   bool
	startup *options // of the user's zsh, once they have been needed
}

// New returns a shell for the system's user. It stops when the budget is spent.
func New(backend Backend, sys paths.System, budget *Budget) *Shell {
	return &Shell{backend: backend, sys: sys, budget: budget}
}

// Unordered reports whether a command may have run after one that was followed
// later, because of a background job or a loop.
func (s *Shell) Unordered() bool { return s.jobs > 0 || s.loops }

// Run follows a script, and returns what it prints.
func (s *Shell) Run(script Script) effect.Value {
	in := interpreter{Shell: s, zsh: script.Dialect == effect.Zsh, inAgentList: !script.OwnProcess}
	return joinValues(outputs(in.captured(s.start(script), func(in interpreter, r route) outcomes {
		if script.SkipsHoleCheck {
			return in.parseAndFollow(script.Site, script.Text, r)
		}
		return in.text(script.Site, script.Text, r)
	}))...)
}

func (s *Shell) start(script Script) route {
	r := route{dir: script.Dir, when: script.When, facts: script.Facts, streams: script.streams}
	r.streams = r.streams.with(0, stream{})
	if script.Stdin != nil {
		r.streams = r.streams.with(0, stream{input: &input{content: *script.Stdin}})
	}
	r.vars = s.environment(script.Dir, script.Env)
	if script.Dialect == effect.Zsh {
		r.vars.zsh, r.options = true, zshStartOptions(script.Shell)
	}
	r.options.traces = slices.ContainsFunc(script.Shell, func(arg string) bool {
		return arg == "xtrace" || effect.Wildcard("-*x*", arg) && arg[1] != '-'
	})
	args := []effect.Value{}
	if len(script.Words) > 0 {
		r.vars, args = r.vars.with("0", variable{value: script.Words[0], guessed: true}), script.Words[1:]
	}
	r.vars = r.vars.with(positional, variable{list: args, guessed: script.guessed})
	return r
}

// The costs of work. A byte of text costs 1.
const (
	CostStep = 1024 // a command, on one route
	CostItem = 128  // a word, a variable, a name on the disk
	// CostLookup is for a value that is already in memory.
	CostLookup = 8
)

// MaxSteps is all the work that one call may take, with its scripts and tasks.
const MaxSteps = 30_000

// Budget counts that work, which bounds both time and memory. Once it is spent
// the rest of the call goes unseen, which its owner must report.
type Budget struct{ used int }

// Spend reports whether the budget covers the price.
func (b *Budget) Spend(cost int) bool {
	b.used = min(b.used+cost, MaxSteps*CostStep)
	return !b.Spent()
}

// Spent reports whether nothing is left.
func (b *Budget) Spent() bool { return b.used == MaxSteps*CostStep }

// text follows shell text, and reports the holes in it that could hold commands.
func (in interpreter) text(at Site, text effect.Value, r route) outcomes {
	switch {
	case !text.OnlyNamesOrNumbers() || namesVariable(text.Text):
		in.backend.Report(at, effect.Of(effect.RunHidden, ""))
	case !text.Known() && text.From&effect.FromListing != 0:
		in.backend.Report(at, effect.Of(effect.UnknownCode, "run file names as shell text"))
	}
	return in.parseAndFollow(at, text, r)
}

// parseAndFollow follows what precedes a syntax error too, since bash runs it.
func (in interpreter) parseAndFollow(at Site, text effect.Value, r route) outcomes {
	if in.depth >= maxDepth {
		in.backend.Report(at, effect.Of(effect.UnknownLimit, "nest scripts past the limit of 24 levels"))
		return mayFail(r)
	}
	if len(text.Text) > MaxText {
		in.backend.Report(at, effect.Of(effect.UnknownLimit, "run a text past the limit of 4 MB"))
		return mayFail(r)
	}
	in.depth++
	defer func() { in.depth-- }()

	in.source = in.withoutCarriageReturns(encodeHoles(text))
	stmts, err := in.parse(in.source, in.zsh)
	if limit, ok := errors.AsType[limitError](err); ok {
		in.backend.Report(at, effect.Of(effect.UnknownLimit, string(limit)))
	} else if err != nil {
		in.backend.Report(at, effect.Of(effect.UnknownSyntax, fmt.Sprintf("run text that stile cannot parse (%v)", err)))
	}
	e := in.lines(stmts, r)
	if err != nil { // the line with the error does not start
		e = e.plus(fails(r))
	}
	return e
}

// lines follows a whole text, in which an aborted line leads to the next, or in zsh to the end.
func (in interpreter) lines(stmts []*syntax.Stmt, r route) outcomes {
	outer := in.aborts
	in.aborts = new([]route)
	e := succeeds(r)
	for i, stmt := range stmts {
		e = in.stmt(stmt, e.all())
		if len(*in.aborts) > 0 && (i == len(stmts)-1 || !in.zsh && stmts[i+1].Pos().Line() != stmt.End().Line()) {
			if outer != nil { // some errors end an eval as well
				*outer = append(*outer, *in.aborts...)
			}
			e, *in.aborts = e.plus(outcomes{failed: *in.aborts}), nil
		}
	}
	return e
}

// namesVariable reports whether a hole stands in the name after a dollar sign.
func namesVariable(text string) bool {
	for {
		before, after, found := strings.Cut(text, effect.Hole)
		if !found || strings.HasSuffix(strings.TrimRightFunc(before, inName), "$") {
			return found
		}
		text = after
	}
}

func inName(c rune) bool { return syntax.ValidName("_" + string(c)) }

// withoutCarriageReturns drops the carriage returns of a CRLF file where Git Bash does.
// Any other is part of a word to bash but white space to the parser, which would
// let a command hide in a false comment, so it becomes a visible character.
func (s *Shell) withoutCarriageReturns(text string) string {
	if s.sys.OS == paths.Windows {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return strings.ReplaceAll(text, "\r", "␍")
}
