package catalog

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/effect"
)

// reach returns the part of a tree that the program's traits and globs cover.
func (m *match) reach(all []argument) effect.Tree {
	tree := effect.Tree{
		Shallow:      !m.is(traitRecursive),
		SkipsHidden:  m.is(traitSkipsHidden),
		SkipsIgnored: m.is(traitSkipsIgnored),
		Tracked:      m.is(traitTracked),
		FollowsLinks: m.is(traitFollowsLinks),
	}
	narrows := true
	for _, a := range all {
		if a.role != roleInclude || strings.HasPrefix(a.value.Text, "!") {
			continue
		}
		// A glob given by name overrides what a search skips by default.
		tree.SkipsHidden, tree.SkipsIgnored = false, false
		tree.Names = append(tree.Names, path.Base(a.value.Text))
		narrows = narrows && a.value.Known()
	}
	if !narrows {
		tree.Names = nil
	}
	return tree
}

// search returns what the program shows of the files it reads, or nil for all.
func (m *match) search(all []argument) *effect.Search {
	if m.is(traitQuiet) {
		return &effect.Search{}
	}
	if m.dropsValues() {
		return &effect.Search{Names: true}
	}
	search := effect.Search{Inverted: m.is(traitInverted), AnyCase: m.is(traitFoldsCase), Context: m.is(traitContext)}
	for _, a := range all {
		glob, negated := strings.CutPrefix(a.value.Text, "!")
		switch {
		case a.role == rolePattern && !a.value.OnlyNamesOrNumbers():
			return nil
		case a.role == rolePattern:
			search.Patterns = append(search.Patterns, a.value.String())
		case a.role == roleExclude && !negated, a.role == roleInclude && negated:
			search.Except = append(search.Except, glob)
		case a.role == roleInclude: // the last glob that matches wins
			search.Except = nil
		}
	}
	if search.Patterns == nil {
		return nil
	}
	return &search
}

// dropsValues recognises the usual ways to list the names in an environment file.
func (m *match) dropsValues() bool {
	var flags []string
	for _, a := range m.given {
		flags = append(flags, a.name+a.value.Text)
	}
	slices.Sort(flags)
	given := strings.Join(flags, " ")
	script := effect.Join(m.words[:min(1, len(m.words))], "").Text
	if strings.Contains(script, effect.Hole) || len(m.undeclaredFlags) > 0 {
		return false
	}
	switch m.Name {
	case "cut":
		return given == "-d= -f1"
	case "awk":
		return given == "-F=" && strings.ReplaceAll(script, " ", "") == "{print$1}" && !strings.Contains(effect.Join(m.words, "").Text, "=")
	case "sed":
		parts := strings.Split(script, "/")
		return strings.Trim(given, "-nEr ") == "" && len(parts) == 4 && parts[0] == "s" && strings.TrimSuffix(parts[1], "$") == "=.*" &&
			!strings.ContainsAny(parts[2], `&\`) && strings.Trim(parts[3], "gp") == ""
	case "grep":
		name, anchored := strings.CutPrefix(strings.TrimSuffix(script, "="), "^")
		class := strings.NewReplacer("A-Z", "", "a-z", "", "0-9", "").Replace(strings.TrimRight(name, "*+"))
		return (given == "-o" || given == "-E -o") && anchored && (strings.TrimRight(name, "*+") == "[^=]" || strings.Trim(class, "[_]*") == "")
	}
	return false
}

func (m *match) useFile(p *Plan, a argument) {
	operand := a.name == ""
	if a.value.Text == "" || a.value.Text == "-" && a.role != roleDelete && a.role != roleTouch {
		return
	}
	f := File{Name: a.value, Kind: effect.Write}
	if operand && m.is(traitRecursive) {
		f.Tree = &p.Reach
	}
	switch a.role {
	case roleList:
		f.Kind = effect.List
	case roleCount:
		f.Kind, f.Search = effect.Read, &effect.Search{}
	case roleRead:
		f.Kind = effect.Read
		if operand {
			f.Search = m.searched
		}
		if operand && m.is(traitInPlace) {
			p.Files = append(p.Files, File{Name: f.Name, Kind: effect.Write, Tree: f.Tree})
		}
	case roleTouch:
		f.Intact = true
	case roleReplace:
		f.Replaces = !m.is(traitNoClobber)
	case roleUnpack:
		f.Replaces, f.Tree = !m.is(traitNoClobber), &effect.Tree{Names: p.Reach.Names}
	case roleDelete:
		f.Kind = effect.Delete
	}
	p.Files = append(p.Files, f)
}

// planMade adds the files that the program names by itself, such as backups.
func (m *match) planMade(p *Plan) {
	named := p.Files
	for _, pattern := range m.makes {
		rest, beside := strings.CutPrefix(pattern, "{}")
		made := File{Name: effect.Literal(rest), Kind: effect.Write}
		if strings.Contains(rest, "*") {
			made.Name = effect.Opaque(effect.FromPlain).With(strings.ReplaceAll(rest, "*", effect.Hole))
		}
		if !beside {
			p.Files = append(p.Files, made)
			continue
		}
		suffixes := []effect.Value{made.Name}
		if strings.HasPrefix(rest, "-") {
			suffixes, made.Replaces = m.values(rest), true
		}
		for _, suffix := range suffixes {
			for _, f := range named {
				// A name that is not known already stands for any file in its place.
				if f.Kind == effect.Write && f.Name.Known() && suffix.Text != "" {
					made.Name = f.Name.Append(suffix)
					p.Files = append(p.Files, made)
				}
			}
		}
	}
}

func (m *match) planTransfer(p *Plan, all []argument) {
	t := Transfer{
		Target: effect.Literal("."), Into: m.is(traitInto), Onto: m.is(traitOnto), KeepsPath: m.is(traitKeepsPath),
		Recursive: m.is(traitRecursive), FollowsLinks: m.is(traitFollowsLinks), NoClobber: m.is(traitNoClobber),
	}
	for _, a := range all {
		switch a.role {
		case roleSource:
			t.Sources = append(t.Sources, a.value)
		case roleTarget:
			t.Target = a.value
		}
	}
	switch {
	case len(t.Sources) == 0:
		return
	case m.is(traitSymlink):
		t.Kind = Symlinking
	case m.is(traitLink):
		t.Kind = Linking
	case m.is(traitMove):
		t.Kind, t.Recursive = Moving, true
	case !m.is(traitCopy):
		m.addUnknown("with sources, but its entry says neither copy, move nor link")
	}
	p.Transfer = &t
}

// useIncluded finds the arguments that the program replaces by a file's content, under whichever flag.
func (m *match) useIncluded(p *Plan) {
	for _, prefix := range m.includes {
		for _, arg := range m.Args {
			_, name, included := strings.Cut("="+arg.Text, "="+prefix)
			switch {
			case included && p.Client:
				p.add(effect.NetSend, SendsData)
			case included:
				m.addUnknown("with more arguments from a file")
			case carriesData(arg) && strings.Contains("="+arg.Text, "="+effect.Hole) && !arg.OnlyNamesOrNumbers():
				m.addUnknown("with an argument that cannot be worked out")
			}
			m.useFile(p, argument{name: prefix, role: roleRead, value: arg.With(m.system.Expand(name))})
		}
	}
}

// keepLastDir leaves the last of several directories, as most programs do. Since some go through them all, that is not certain.
func (m *match) keepLastDir(p *Plan) {
	if len(p.Dirs) > 1 && !m.is(traitChainsDirs) {
		p.Dirs = p.Dirs[len(p.Dirs)-1:]
		m.addUnknown("with more than one directory to work in")
	}
}

// useMode finds the set-user-ID and set-group-ID bits in a mode, in digits or in letters.
func useMode(p *Plan, mode effect.Value) {
	const setID = 0o6000
	for clause := range strings.SplitSeq(mode.Text, ",") {
		for i, c := range clause {
			if i > 0 && c != '+' && c != '=' {
				continue
			}
			added, _, _ := strings.Cut(strings.TrimLeft(clause[i:], "+=DF"), "-")
			if bits, err := strconv.ParseUint(added, 8, 32); err == nil && bits&setID != 0 || strings.Contains(added, "s") {
				p.add(effect.SystemChange, "let a file run with its owner's rights")
				return
			}
		}
	}
}
