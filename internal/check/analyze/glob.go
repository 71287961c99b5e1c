package analyze

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
)

// maxMatches is how many names a pattern is followed into one by one.
const maxMatches = 256

// Glob implements [shell.Backend].
func (a *analysis) Glob(at shell.Site, glob string, options shell.GlobOptions) []effect.Value {
	if at.Dir == "" && !a.System.IsAbs(glob) {
		return nil
	}
	parts := strings.Split(glob, "/")
	words := []string{""}
	for i, part := range parts {
		if !a.budget.Spend(len(words) * (shell.CostLookup + len(glob))) {
			return nil
		}
		complete := true
		if i > 0 {
			words = appendToEach(words, "/")
		}
		if isGlob(part) {
			words, complete = a.matches(at.Dir, words, part, options, i+1 < len(parts) && parts[i+1] != "")
		} else {
			words = appendToEach(words, unquoteGlob(part))
		}
		if !complete || part == "**" { // which zsh, and bash on request, take to any depth
			return []effect.Value{a.globListing(at.Dir, parts, options)}
		}
	}
	var values []effect.Value
	a.budget.Spend(shell.CostItem * len(words))
	for _, word := range words {
		if isGlob(parts[len(parts)-1]) || a.mayExist(a.System.Join(at.Dir, word)) {
			values = append(values, effect.Value{Text: word, Pattern: a.System.Abs(at.Dir, glob)})
		}
	}
	return values
}

func appendToEach(words []string, suffix string) []string {
	for i := range words {
		words[i] += suffix
	}
	return words
}

func (a *analysis) mayExist(p string) bool {
	return a.disk.stat(p) != nil || a.disk.mayMake(a.disk.real(p))
}

// matches extends each folder by the names in it that match, and reports false for too many.
func (a *analysis) matches(dir string, folders []string, part string, options shell.GlobOptions, passesThrough bool) (words []string, complete bool) {
	if len(folders) == 0 {
		return nil, true
	}
	matches := matcher(part, options)
	for _, folder := range folders {
		resolved, known := a.disk.resolve(a.System.Join(dir, folder+"."))
		var names []string
		for _, target := range resolved {
			more, ok := a.disk.names(target)
			names, known = append(names, more...), known && ok
		}
		if passesThrough && strings.HasPrefix(part, ".") {
			names = append(names, "..") // as in dash, and bash before 5.2
		}
		if !a.budget.Spend(shell.CostItem*len(part) + shell.CostLookup*len(part)*len(names)) {
			return nil, false
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if matches(name) {
				words = append(words, folder+name)
			}
		}
		if !known || len(words) > maxMatches {
			return nil, false
		}
	}
	return words, true
}

// matcher returns the test for one part of a glob. A pattern that it cannot compile, such as !(a),
// matches any name.
func matcher(part string, options shell.GlobOptions) func(name string) bool {
	mode := pattern.EntireString | pattern.ExtendedOperators
	if options.AnyCase {
		mode |= pattern.NoGlobCase
	}
	var expression *regexp.Regexp
	if len(part) <= shell.MaxPattern {
		if source, err := pattern.Regexp(part, mode); err == nil {
			expression, _ = regexp.Compile(source)
		}
	}
	hidden := showsHidden(part, options)
	return func(name string) bool {
		return (hidden || name[0] != '.') && (expression == nil || expression.MatchString(name))
	}
}

func showsHidden(part string, options shell.GlobOptions) bool {
	return options.Hidden || strings.HasPrefix(unquoteGlob(part), ".") || strings.Contains(part, "(")
}

// globListing stands for the matches of a pattern that are too many to list.
func (a *analysis) globListing(dir string, parts []string, options shell.GlobOptions) effect.Value {
	first := slices.IndexFunc(parts, isGlob)
	below := slices.DeleteFunc(slices.Clone(parts[first:]), func(part string) bool { return part == "" })
	if slices.Contains(below, "..") {
		return effect.Value{Text: effect.Hole, From: effect.FromOutput, Splits: true}
	}
	tree := effect.Tree{
		Shallow:     len(below) == 1 && below[0] != "**",
		SkipsHidden: !slices.ContainsFunc(below, func(part string) bool { return showsHidden(part, options) }),
	}
	if last := below[len(below)-1]; !strings.Contains(last, "(") {
		tree.Names = []string{strings.ReplaceAll(last, "**", "*")}
	}
	root := a.System.Join(dir, unquoteGlob(strings.Join(append(parts[:first:first], "."), "/")))
	listing := &effect.Listing{Roots: []string{root}, Tree: tree, Dir: dir}
	return effect.Value{Text: effect.Hole, From: effect.FromListing, Listing: listing, Splits: true}
}

func isGlob(part string) bool {
	return pattern.HasMeta(part, 0) || strings.Count(part, "(") > strings.Count(part, `\(`)
}

func quoteGlob(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern.QuoteMeta(text, 0), "(", `\(`), "{", `\{`)
}

func unquoteGlob(part string) string {
	var text strings.Builder
	for i := 0; i < len(part); i++ {
		if part[i] == '\\' && i+1 < len(part) {
			i++
		}
		text.WriteByte(part[i])
	}
	return text.String()
}
