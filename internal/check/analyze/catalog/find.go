package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
)

var (
	findOptions = []string{"-H", "-L", "-P", "-E", "-X", "-d", "-s", "-x", "-O0", "-O1", "-O2", "-O3"}
	findNullary = []string{
		"-print", "-print0", "-ls", "-prune", "-quit", "-true", "-false", "-empty", "-depth", "-xdev", "-mount",
		"-noleaf", "-follow", "-daystart", "-readable", "-writable", "-executable", "-nouser", "-nogroup", "-warn",
		"-nowarn", "-ignore_readdir_race", "-a", "-and",
	}
	findUnary = []string{
		"-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex", "-regextype", "-lname",
		"-ilname", "-type", "-xtype", "-size", "-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum",
		"-samefile", "-fstype", "-used", "-maxdepth", "-mindepth", "-printf", "-mtime", "-atime", "-ctime", "-Btime",
		"-mmin", "-amin", "-cmin", "-Bmin", "-anewer", "-cnewer", "-flags",
	}
)

// findReader walks a find expression. Of its tests it keeps only the names that
// a file must have, so the set it describes is never smaller than the real one.
type findReader struct {
	*match
	plan    *Plan
	args    []effect.Value
	roots   []effect.Value
	tree    effect.Tree
	printed [][]string
	acted   bool
	empty   bool // only empty files and folders get this far
}

func planFind(m *match, p *Plan) {
	f := &findReader{match: m, plan: p, args: m.words}
	f.readRoots()
	for i, arg := range f.args {
		f.tree.FollowsLinks = f.tree.FollowsLinks || arg.Text == "-follow"
		f.tree.Shallow = f.tree.Shallow || i > 0 && f.args[i-1].Text == "-maxdepth" && (arg.Text == "0" || arg.Text == "1")
	}
	names := f.readAlternatives(nil)
	if len(f.args) > 0 {
		m.addUnknown("with an unmatched )")
	}
	if !f.acted {
		f.printed = append(f.printed, names)
	}
	walked := f.tree
	if !slices.ContainsFunc(m.words, func(v effect.Value) bool {
		return v.Text == "-printf" || v.Text == "-ls" || strings.HasPrefix(v.Text, "-f")
	}) {
		walked.Names = union(f.printed)
	}
	for _, root := range f.roots {
		p.Files = append(p.Files, File{Name: root, Kind: effect.List, Tree: &walked})
	}
	if len(f.printed) > 0 && !slices.ContainsFunc(m.words, func(v effect.Value) bool { return v.Text == "-printf" || v.Text == "-ls" }) && len(p.Runs) == 0 {
		p.Prints = new(f.found(union(f.printed)))
	}
}

func (f *findReader) readRoots() {
	for len(f.args) > 0 && slices.Contains(findOptions, f.args[0].Text) {
		f.tree.FollowsLinks = f.tree.FollowsLinks || f.args[0].Text == "-L" || f.args[0].Text == "-H"
		f.args = f.args[1:]
	}
	for len(f.args) > 0 && !isFlag(f.args[0]) && f.args[0].Text != "(" && f.args[0].Text != "!" {
		root := f.next()
		if !root.OnlyNamesOrNumbers() {
			f.addUnknown("with an argument that cannot be worked out")
		}
		f.roots = append(f.roots, root)
	}
	if len(f.roots) == 0 {
		f.roots = []effect.Value{effect.Literal(".")}
	}
}

func (f *findReader) next() (arg effect.Value) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

// readAlternatives reads up to a closing parenthesis. Given the names that a
// file must have to get here, nil for any, it returns those that pass.
func (f *findReader) readAlternatives(outer []string) []string {
	var passing [][]string
	names, negated := outer, false
	for len(f.args) > 0 && f.args[0].Text != ")" {
		narrowed := names
		switch arg := f.next(); arg.Text {
		case "!", "-not":
			negated = !negated
			continue
		case "-o", "-or", ",":
			passing, names, f.empty = append(passing, names), outer, false
			continue
		case "(":
			empty := f.empty
			narrowed = f.readAlternatives(names)
			f.empty = empty
			f.next()
		case "-name", "-iname":
			if name := f.next(); name.Known() && names == nil {
				narrowed = []string{name.Text}
			}
		case "-empty":
			f.empty = f.empty || !negated
		default:
			f.readPrimary(arg, names)
		}
		if !negated {
			names = narrowed
		}
		negated = false
	}
	return union(append(passing, names))
}

func union(sets [][]string) []string {
	if slices.ContainsFunc(sets, func(names []string) bool { return names == nil }) {
		return nil
	}
	return slices.Concat(sets...)
}

func (f *findReader) readPrimary(arg effect.Value, names []string) {
	switch name := arg.Text; {
	case name == "-print" || name == "-print0":
		f.printed, f.acted = append(f.printed, names), true
	case name == "-delete" && f.empty:
		f.acted = true
		for _, root := range f.roots {
			f.plan.Files = append(f.plan.Files, File{Name: root, Kind: effect.Write, Intact: true})
		}
	case name == "-delete":
		f.acted = true
		f.plan.Files = append(f.plan.Files, File{Name: f.found(names), Kind: effect.Delete})
	case slices.Contains([]string{"-exec", "-ok", "-execdir", "-okdir"}, name):
		f.readExec(f.found(names), strings.HasSuffix(name, "dir"))
	case slices.Contains([]string{"-fprint", "-fprint0", "-fls", "-fprintf"}, name):
		f.plan.Files = append(f.plan.Files, File{Name: f.next(), Kind: effect.Write, Replaces: true})
		if name == "-fprintf" {
			f.next()
		}
	case slices.Contains(findUnary, name) || strings.HasPrefix(name, "-newer"):
		if value := f.next(); value.Splits && !value.OnlyNamesOrNumbers() {
			f.addUnknown("with an argument that cannot be worked out")
		}
	case !slices.Contains(findNullary, name):
		f.addUnknown("with the unknown test " + arg.String())
	}
}

func (f *findReader) readExec(found effect.Value, inItsFolder bool) {
	f.acted = true
	run := Run{Elsewhere: inItsFolder}
	for len(f.args) > 0 {
		arg := f.next()
		if arg.Text == ";" || arg.Text == "+" && len(run.Words) > 0 && run.Words[len(run.Words)-1] == found {
			break
		}
		run.Words = append(run.Words, substitute(arg, "{}", found))
	}
	if len(run.Words) > 0 {
		f.plan.Runs = append(f.plan.Runs, run)
	}
}

// found stands for any file under the roots that has one of the names.
func (f *findReader) found(names []string) effect.Value {
	listing := &effect.Listing{Tree: f.tree}
	listing.Tree.Names = names
	for _, root := range f.roots {
		switch {
		case root.Listing != nil && root.Text == effect.Hole:
			listing.Roots = append(listing.Roots, root.Listing.Roots...)
			listing.Tree.Shallow = false
		case root.Known() && (f.Dir != "" || f.system.IsAbs(root.Text)):
			listing.Roots = append(listing.Roots, f.system.Join(f.Dir, root.Text))
		default:
			return effect.Opaque(effect.FromListing)
		}
	}
	return effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: listing}
}

// substitute puts item in place of each mark in word.
func substitute(word effect.Value, mark string, item effect.Value) effect.Value {
	var result effect.Value
	for i, piece := range strings.Split(word.Text, mark) {
		if i > 0 {
			result = result.Append(item)
		}
		result = result.Append(word.With(piece))
	}
	return result
}

// planFd narrows the listing by extension, and hands it to the command of --exec.
func planFd(m *match, p *Plan) {
	finder := findReader{match: m, tree: p.Reach}
	for _, f := range p.Files {
		if f.Kind == effect.List {
			finder.roots = append(finder.roots, f.Name)
		}
	}
	var names []string
	if extensions := m.values("-e", "--extension"); effect.Join(extensions, "").Known() {
		for _, extension := range extensions {
			names = append(names, "*."+strings.TrimPrefix(extension.Text, "."))
		}
	}
	found := finder.found(names)
	if len(p.Runs) == 0 {
		if p.Output == Names {
			p.Prints = &found
		}
		return
	}
	p.Output = Opaque
	run := &p.Runs[0]
	if end := slices.Index(run.Words, effect.Literal(";")); end > 0 {
		if end < len(run.Words)-1 {
			m.addUnknown("with more arguments after its command")
		}
		run.Words = run.Words[:end]
	}
	placed := false
	for i, word := range run.Words {
		run.Words[i] = substitute(word, "{}", found)
		for _, part := range [...]string{"{/}", "{//}", "{.}", "{/.}"} {
			run.Words[i] = substitute(run.Words[i], part, effect.Opaque(effect.FromOutput))
		}
		placed = placed || run.Words[i].Text != word.Text
	}
	if !placed {
		run.Words = append(run.Words, found)
	}
}

// maxItems bounds the commands that xargs is followed into one by one.
const maxItems = 64

// planXargs completes the command with the items of its input.
func planXargs(m *match, p *Plan) {
	if len(p.Runs) == 0 {
		return // it echoes
	}
	template := p.Runs[0]
	replaces := m.has("-I", "-J", "-i", "--replace")
	items := m.xargsItems(replaces)
	p.Runs = nil
	if !replaces {
		p.Runs = []Run{{Words: slices.Concat(template.Words, items)}}
		// Batches may be of any size, so their items are also taken each alone.
		if !m.has("-n", "--max-args", "-L", "-l", "--max-lines") {
			return
		}
	}
	mark := cmp.Or(effect.Join(m.values("-I", "-J", "-i", "--replace"), "").Text, "{}")
	for _, item := range items {
		words := append(slices.Clone(template.Words), item)
		if replaces {
			words = words[:len(words)-1]
			item.Splits = false
			for i, word := range words {
				words[i] = substitute(word, mark, item)
			}
		}
		p.Runs = append(p.Runs, Run{Words: words})
	}
}

func (m *match) xargsItems(byLine bool) []effect.Value {
	unknown := effect.Value{Text: effect.Hole, From: effect.FromOutput, Splits: true}
	if m.Stdin == nil || m.has("-a", "--arg-file", "-d", "--delimiter") {
		return []effect.Value{unknown}
	}
	input := *m.Stdin
	texts := strings.Fields(input.Text)
	if byLine {
		texts = strings.FieldsFunc(input.Text, func(r rune) bool { return r == '\n' })
	}
	if len(texts) > maxItems || strings.ContainsAny(input.Text, `'"\`) || m.has("-0", "--null") && len(texts) > 1 {
		unknown.From |= input.From
		return []effect.Value{unknown}
	}
	items := make([]effect.Value, len(texts))
	for i, text := range texts {
		items[i] = input.With(strings.TrimLeft(text, " \t"))
		items[i].Splits = !items[i].Known()
	}
	return items
}
