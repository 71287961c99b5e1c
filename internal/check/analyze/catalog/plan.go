package catalog

import (
	"cmp"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/secret"
)

// Plan is what a command would do. Its paths are as written.
type Plan struct {
	// Dirs are the directories it moves through before it does anything else.
	Dirs     []effect.Value
	Files    []File
	Transfer *Transfer
	// Findings are effects that a rule settles. A relative or empty Path in one
	// that works on a directory is taken from where the command runs.
	Findings []effect.Effect
	Runs     []Run
	Texts    []Text
	Tasks    *Tasks
	// Scope is that of the grant which would cover the first finding, and the sending of text with it.
	Scope Scope

	Output Form
	// Prints is the output itself, where a handler knows it.
	Prints *effect.Value
	// Reach is the part of a tree that its listings cover.
	Reach effect.Tree
	// Selects are globs, one of which each line that it passes on matches.
	Selects []string
	// DropsValues reports that it shows at most the names in lines of NAME=value.
	DropsValues bool
	// Saves reports that on success tracked changes are stashed or committed.
	Saves bool
	// LoadsCode reports that the program may load the project's code, whatever it is asked to do.
	LoadsCode bool
	// Repoints reports that a forge's client may afterwards take the directory for another repository's.
	Repoints bool
	// Client reports that the program talks to a service or daemon.
	Client bool
	// Unserved reports that it cannot be run on a confined call's behalf, although its program can.
	Unserved bool
	Git      GitUse
}

// GitUse is what decides the hooks and drivers that a git command starts.
type GitUse struct {
	Verb string
	// Dir is the git folder, if the command names one.
	Dir   string
	Alias bool
}

// File is one use of a path.
type File struct {
	Name     effect.Value
	Kind     effect.Kind
	Replaces bool
	Appends  bool
	// Intact marks a write that leaves the content as it is.
	Intact bool
	// Built marks a tool's product, which keeps nothing of the file that was there.
	Built  bool
	Tree   *effect.Tree
	Search *effect.Search
}

// TransferKind is how a [Transfer] gets each source to its target.
type TransferKind uint8

// The kinds of transfer.
const (
	Copying TransferKind = iota
	Moving
	Linking
	Symlinking
)

// Transfer is a copy, move or link.
type Transfer struct {
	Kind    TransferKind
	Sources []effect.Value
	Target  effect.Value
	// Into and Onto say that the target is, or is not, a folder to put the
	// sources in. With neither, the disk says.
	Into, Onto   bool
	Recursive    bool
	FollowsLinks bool
	NoClobber    bool
	// KeepsPath says that a source gets its whole path under the target, and not only its name.
	KeepsPath bool
}

// RunForm is how a [Run] names what it runs.
type RunForm uint8

// The forms of a run.
const (
	RunCommand RunForm = iota // Words are a command
	RunTool                   // the same, fetched if it is not installed
	RunRemote                 // Words, joined, run on another machine
	RunShell                  // Words are shell text, then $0 and its arguments
	RunScript                 // Words are a shell script's path and its arguments
)

// Run is another command that the program starts.
type Run struct {
	Form  RunForm
	Words []effect.Value
	Env   []effect.Var
	// Detached marks a helper, such as a pager, that gets neither the input
	// nor the variables of the command.
	Detached bool
	// Elsewhere marks a command whose directory is not known.
	Elsewhere bool
	// Grant covers a [RunRemote] that only reads.
	Grant effect.Grant
	// Dir is its directory, if that is known and is not the program's.
	Dir string
}

// Text is a script in another language, or the name of a file that holds one.
type Text struct {
	Language Language
	Value    effect.Value
	InFile   bool
}

// Tasks are the project's tasks that a runner is asked for.
type Tasks struct {
	Runner string
	Names  []effect.Value // an empty name is the default task
	File   effect.Value
	Args   []effect.Value
	Vars   []effect.Var
	// Optional tasks run only if they exist.
	Optional  bool
	Unread    bool
	FallsBack bool
}

func (p *Plan) add(rule effect.Rule, detail string) {
	p.Findings = append(p.Findings, effect.Of(rule, detail))
}

// plan turns the finished match into a plan.
func (m *match) plan() *Plan {
	p := &Plan{LoadsCode: m.is(traitLoadsCode)}
	if m.help {
		return m.planHelp(p)
	}
	all := m.arguments()
	m.searched = m.search(all)
	m.checkHiddenFlags()
	p.Output, p.Reach, p.Saves, p.Client = m.output, m.reach(all), m.is(traitSaves), m.is(traitClient)
	p.Repoints, p.DropsValues = m.is(traitRepoints), m.searched != nil && m.searched.Patterns == nil
	if m.does.Rule == "" {
		m.does = effect.Of(effect.RunKnown, "")
	}
	m.does.AsksRegistry = m.does.Rule == effect.RemoteRead && m.is(traitRegistry)
	m.does.Encodes = m.is(traitEncodes)
	m.does.Garbles = (m.does.Encodes || m.is(traitCuts) || m.output == Part) && !m.is(traitInPlace)
	p.Findings = append(append(p.Findings, m.does), m.also...)
	m.checkProjectPaths(p, all)
	for _, a := range all {
		m.use(p, a)
	}
	m.planMade(p)
	m.planPlace(p)
	m.useStdin(p)
	m.useIncluded(p)
	m.keepLastDir(p)
	m.planTransfer(p, all)
	m.planTasks(p, all)
	if m.handler != "" {
		handlers[m.handler](m, p)
	}
	m.planGrant(p, all)
	m.planUnknowns(p)
	return p
}

// planHelp plans a request for help. Its variables still count, and its subcommand may be a script.
func (m *match) planHelp(p *Plan) *Plan {
	script := len(m.subcommands) > 0 && (m.does.Rule == effect.UnknownCode || m.does.Rule == effect.RunFetched || m.operands.at(0, 1) == roleTask)
	p.LoadsCode = p.LoadsCode || script || m.does.Rule == effect.RunProject
	p.add(effect.RunKnown, "")
	for _, variable := range m.given {
		m.use(p, variable)
	}
	m.planUnknowns(p)
	return p
}

func (m *match) planUnknowns(p *Plan) {
	for _, what := range m.unknowns {
		rule := p.Unknown()
		if m.is(traitSignals) {
			rule = effect.ProcessKill
		}
		p.add(rule, "run `"+m.title()+"` "+what)
		p.Output, p.Prints, p.Saves = Opaque, nil, false
	}
	builds := m.does.Rule == effect.RunProject || m.does.Rule == effect.PackageAdd || p.Tasks != nil && m.does.Rule == effect.RunKnown
	for i := range p.Findings {
		p.Findings[i].ToolOption = builds && p.Findings[i].Rule == effect.UnknownCode
	}
}

// Unknown returns the rule for what is not understood about the program.
func (p *Plan) Unknown() effect.Rule {
	if p.Client {
		return effect.UnknownClient
	}
	return effect.UnknownCode
}

func (m *match) use(p *Plan, a argument) {
	switch a.role {
	case roleList, roleCount, roleRead, roleTouch, roleWrite, roleReplace, roleDelete, roleUnpack:
		m.useFile(p, a)
	case roleDir:
		p.Dirs = append(p.Dirs, a.value)
	case roleURL:
		m.useURL(p, a.value)
	case rolePage:
		m.usePage(p, a.value)
	case roleSent:
		useSent(p, a.value)
	case rolePackage:
		m.usePackage(p, a.value)
	case roleCommand, roleTool, roleRemoteCommand, roleShell, roleScript:
		m.useRun(p, a)
	case roleProgram:
		m.addUnknown("with " + cmp.Or(a.name, "an operand") + ", which can make it run other code")
	case roleSetting:
		if m.does.Rule != effect.RunProject { // which the sandbox holds, wherever it is pointed
			m.addUnknown("with " + a.name + ", which may make it read, write or run something else")
		}
	case roleProject:
		m.useProject(p, a)
	case roleText:
		if p.Client && namesHost(a.value) && carriesData(a.value) && a.value.From&effect.FromNetwork == 0 {
			p.add(effect.NetSend, "put a file's content, a command's output or a secret in an address")
		}
	case roleMode:
		useMode(p, a.value)
		if a.name != "" && !a.value.OnlyNamesOrNumbers() { // as an operand, it may hide a flag anyway
			m.addUnknown("with a mode that cannot be worked out")
		}
	case rolePID:
		usePID(p, a.value)
	case roleVariable:
		if !a.value.Known() || secret.Named(a.value.Text) {
			p.add(effect.SecretPrint, "print "+a.value.String())
		}
	default:
		if language, inFile, ok := a.role.language(); ok {
			p.Texts = append(p.Texts, Text{language, a.value, inFile})
		}
	}
}

func (m *match) useStdin(p *Plan) {
	if m.OpenInput && m.is(traitInteractive) {
		m.addUnknown("where it may take commands that stile does not see")
	}
	switch {
	case m.stdin == "":
	case m.Stdin == nil:
		m.addUnknown("interactively, where its input is not seen")
	default:
		m.use(p, argument{name: "stdin", role: m.stdin, value: *m.Stdin})
	}
}

func (m *match) useRun(p *Plan, a argument) {
	run := Run{Words: append([]effect.Value{a.value}, a.rest...)}
	switch a.role {
	case roleTool:
		program := cmp.Or(packagePrograms[strings.TrimSuffix(a.value.Text, "@latest")], a.value.Text)
		run.Form, run.Words[0] = RunTool, a.value.With(program)
	case roleRemoteCommand:
		run.Form = RunRemote
	case roleShell:
		// Text from a flag, a variable or the input does not get that input again.
		run.Form, run.Detached = RunShell, a.name != "" && a.name != "stdin" && a.name != "-c"
	case roleScript:
		run.Form = RunScript
	}
	for m.is(traitAssigns) && run.Form <= RunTool && len(run.Words) > 0 {
		v, ok := assignment(run.Words[0])
		if !ok {
			break
		}
		run.Env, run.Words = append(run.Env, v), run.Words[1:]
	}
	if len(run.Words) == 0 {
		p.add(effect.SecretPrint, "print the environment")
		return
	}
	p.Runs = append(p.Runs, run)
}

func assignment(word effect.Value) (effect.Var, bool) {
	name, value, ok := strings.Cut(word.Text, "=")
	return effect.Var{Name: name, Value: word.With(value), Exported: true}, ok && !strings.Contains(name, effect.Hole)
}

// usePID reports a signal to any process but the call's own jobs.
func usePID(p *Plan, pid effect.Value) {
	ownJob := pid.Known() && strings.HasPrefix(pid.Text, "%") || pid.From == effect.FromJob && strings.TrimPrefix(pid.Text, "-") == effect.Hole
	if !ownJob {
		p.add(effect.ProcessKill, "")
	}
}

func (m *match) planTasks(p *Plan, all []argument) {
	tasks := Tasks{Runner: m.runner, Unread: m.is(traitUnread), FallsBack: m.is(traitFallsBack)}
	if m.task != "" {
		name, optional := strings.CutSuffix(m.task, "?")
		tasks.Names, tasks.Optional = []effect.Value{effect.Literal(name)}, optional
	}
	for _, a := range all {
		v, assigns := assignment(a.value)
		switch {
		case a.role == roleTask && assigns && m.is(traitAssigns):
			tasks.Vars = append(tasks.Vars, v)
		case a.role == roleTask:
			tasks.Names, tasks.Optional = append(tasks.Names, a.value), false
		case a.role == roleTaskFile:
			tasks.File = a.value
		case a.role == roleArgument:
			tasks.Args = append(tasks.Args, a.value)
		}
	}
	if len(tasks.Names) == 0 && m.operands.at(0, 1) == roleTask {
		tasks.Names = []effect.Value{{}}
	}
	if len(tasks.Names) > 0 {
		p.Tasks = &tasks
	}
}
