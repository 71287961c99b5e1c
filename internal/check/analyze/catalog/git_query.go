package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// query says which files a query shows, and what it prints where that is certain.
func (g *gitCall) query(name string) {
	switch name {
	case "diff", "diff-index", "diff-files", "diff-tree":
		g.diff()
	case "show", "cat-file", "blame", "annotate", "archive":
		g.showsFiles(!g.summarises() && !g.onlyFlags(1, "-t", "-s", "-e"))
	case "log", "whatchanged", "rev-list":
		g.log()
	case "grep":
		g.grep()
	case "ls-files":
		g.listFiles()
	case "rev-parse":
		g.revParse()
	case "for-each-ref":
		format := slices.ContainsFunc(g.Args, func(arg effect.Value) bool { return strings.HasPrefix(arg.Text, "--format=") })
		if format && g.onlyFlags(1, "--format=%(refname)", "--format=%(refname:short)", "--sort=*", "--count=*", "--merged*", "--no-merged*") {
			g.printsBranch()
		}
	case "merge-base":
		g.plan.Output = Plain
	case "describe":
		if g.onlyFlags(0, "--tags", "--always", "--long", "--dirty", "--exact-match", "--abbrev=0") {
			g.printsBranch()
		}
	}
}

// onlyFlags reports whether the subcommand has at least that many flags, all of
// them in the list. It goes by the words, since `flags any` records none.
func (g *gitCall) onlyFlags(atLeast int, patterns ...string) bool {
	for _, arg := range g.Args[g.at+1:] {
		switch {
		case arg.Text == "--":
			return atLeast <= 0
		case !isFlag(arg):
		case !effect.WildcardAny(arg.Text, patterns...):
			return false
		default:
			atLeast--
		}
	}
	return atLeast <= 0
}

func (g *gitCall) patches() bool {
	return slices.ContainsFunc(textsOf(g.Args[g.at+1:]), git.AsksForPatch)
}

// summarises reports whether names and counts take the place of a patch.
func (g *gitCall) summarises() bool {
	return g.has("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet", "-s", "--no-patch") &&
		!g.patches() && g.subcommands[0] != "format-patch"
}

// showsFiles reads each REVISION:PATH, and if all is set each operand that may be a path.
func (g *gitCall) showsFiles(all bool) {
	for i, word := range g.words {
		isPath := g.dashes >= 0 && i >= g.dashes
		colon := strings.LastIndexByte(word.Text, ':')
		name := word.Text[colon+1:]
		switch {
		case name == "" || strings.Contains(name, effect.Hole) && !all:
		case colon >= 0 && !isPath && !strings.Contains(name, effect.Hole):
			g.readFile(name)
		case all && word.Known() && (isPath || strings.ContainsAny(name, "./_") && !isRange(name)) && !strings.Contains(word.Text, "!"):
			g.readFile(name)
		}
	}
}

func (g *gitCall) readFile(name string) {
	g.plan.Files = append(g.plan.Files, File{Name: effect.Literal(name), Kind: effect.Read})
}

func isRange(word string) bool {
	return strings.Contains(word, "..") && !slices.Contains(strings.Split(word, "/"), "..")
}

func leavesDir(v effect.Value) bool {
	return strings.HasPrefix(v.Text, "/") || strings.Contains(v.Text, ":") || slices.Contains(strings.Split(v.Text, "/"), "..")
}

func (g *gitCall) diff() {
	// Given two paths of which one is outside the repository, git compares any files.
	outside := len(g.words) == 2 && slices.ContainsFunc(g.words, func(v effect.Value) bool {
		return g.system.IsAbs(v.Text) || strings.HasPrefix(v.Text, "../")
	})
	if outside || g.has("--no-index") {
		for _, name := range g.words {
			g.plan.Files = append(g.plan.Files, File{Name: name, Kind: effect.Read, Tree: &effect.Tree{}})
		}
		return
	}
	g.showsFiles(!g.summarises())
	if g.has("--name-only") && g.onlyFlags(1, "--name-only", "--cached", "--staged", "--relative", "--diff-filter=*",
		"--no-renames", "--no-color", "--merge-base", "-z", "-r", "--no-commit-id") {
		g.printsNames(effect.Tree{Tracked: true}, g.pathspecs())
	}
}

// pathspecs returns the operands after "--".
func (g *gitCall) pathspecs() []effect.Value {
	if g.dashes < 0 {
		return nil
	}
	return g.words[g.dashes:]
}

func (g *gitCall) log() {
	if g.patches() {
		g.showsFiles(true)
	}
	for _, lines := range g.values("-L") {
		if lines.Known() {
			g.readFile(lines.Text[strings.LastIndexByte(lines.Text, ':')+1:])
		}
	}
	selection := []string{
		"-1*", "-2*", "-3*", "-4*", "-5*", "-6*", "-7*", "-8*", "-9*", "-n*", "--max-count=*", "--skip=*", "--since=*",
		"--until=*", "--author=*", "--grep=*", "--all", "--reverse", "--merges", "--no-merges", "--first-parent",
		"--count", "--max-parents=*",
	}
	format := strings.TrimPrefix(strings.TrimPrefix(g.last("--format", "--pretty"), "t"), "format:")
	if g.subcommands[0] == "rev-list" && g.onlyFlags(0, selection...) ||
		slices.Contains([]string{"%H", "%h", "%ct", "%at"}, format) && g.onlyFlags(1, append(selection, "--format=*", "--pretty=*")...) {
		g.plan.Output = Plain
	}
}

func (g *gitCall) grep() {
	search := g.search(g.arguments())
	if g.has("-l", "-L", "-c", "-q", "--count", "--quiet", "--name-only", "--files-with-matches", "--files-without-match") {
		search = &effect.Search{}
	}
	// An operand that is not plainly a path may be a revision or a glob.
	if g.plan.Reach.Tracked && (len(g.pathspecs()) == 0 || slices.ContainsFunc(textsOf(g.pathspecs()), isMagic)) {
		g.plan.Files = append(g.plan.Files, File{Name: effect.Literal("."), Kind: effect.Read, Tree: &g.plan.Reach})
	}
	for i := range g.plan.Files {
		if f := &g.plan.Files[i]; f.Tree != nil {
			f.Search = search
		}
	}
	if g.has("-l", "--name-only", "--files-with-matches") &&
		g.onlyFlags(1, "-l", "-z", "-i", "-w", "-E", "-F", "-P", "-I", "-e", "-il", "-li", "-lz", "-lE", "--name-only", "--files-with-matches") {
		// With a revision, each name would start with it.
		if operands := len(g.words) - len(g.pathspecs()); operands == 0 || operands == 1 && !g.has("-e") {
			g.printsNames(effect.Tree{Tracked: true}, g.pathspecs())
		}
	}
}

func (g *gitCall) listFiles() {
	tracked := []string{
		"-z", "-c", "--cached", "-m", "--modified", "-d", "--deleted", "--deduplicate", "--full-name", "--error-unmatch",
		"--exclude-standard",
	}
	switch {
	case g.onlyFlags(0, tracked...):
		g.printsNames(effect.Tree{Tracked: true}, g.words)
	case g.onlyFlags(0, append(tracked, "-o", "--others", "-co", "-mo", "-om", "--directory")...):
		g.printsNames(effect.Tree{SkipsIgnored: slices.Contains(textsOf(g.Args[:len(g.Args)-len(g.words)]), "--exclude-standard")}, g.words)
	}
}

// printsNames says that the output is relative names, which whoever uses them
// takes from the shell's directory, wherever git worked.
func (g *gitCall) printsNames(tree effect.Tree, pathspecs []effect.Value) {
	if g.Dir == "" || slices.ContainsFunc(g.words, func(v effect.Value) bool { return leavesDir(v) && !strings.HasPrefix(v.Text, ":!") }) {
		return
	}
	if g.leads("-C") || g.redirected() || g.has("GIT_INDEX_FILE") {
		tree = effect.Tree{}
	}
	for _, pathspec := range pathspecs {
		name := path.Base(pathspec.Text)
		if !pathspec.Known() || name == "." || strings.HasPrefix(pathspec.Text, ":") || strings.Contains(strings.TrimPrefix(name, "*"), "*") {
			tree.Names = nil
			break
		}
		tree.Names = append(tree.Names, name)
	}
	g.plan.Prints = &effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: &effect.Listing{Roots: []string{g.Dir}, Tree: tree}}
}

// printsBranch says that the output is a ref's name. That may hold slashes, so
// as a path it is anything under the directory, but for a dot file.
func (g *gitCall) printsBranch() {
	if g.Dir != "" {
		g.plan.Prints = &effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: &effect.Listing{Roots: []string{g.Dir}, Tree: effect.Tree{SkipsHidden: true}}}
	}
}

// revParse minds that git prints back any operand that it cannot resolve.
func (g *gitCall) revParse() {
	switch {
	case g.redirected() || slices.ContainsFunc(g.words, func(v effect.Value) bool { return !v.Known() || leavesDir(v) || strings.Contains("/"+v.Text, "/.") }):
	case len(g.words) == 0 && g.onlyFlags(1, "--show-toplevel"):
		g.plan.Output = Toplevel
	case !g.onlyFlags(0, "--verify", "-q", "--quiet", "--short", "--short=*", "--abbrev-ref", "--is-inside-work-tree"):
	case g.onlyFlags(0, "--verify", "-q", "--quiet", "--short", "--short=*", "--is-inside-work-tree") &&
		!strings.Contains(effect.Join(g.words, "").Text, "/"):
		g.plan.Output = Plain
	default:
		g.printsBranch()
	}
}
