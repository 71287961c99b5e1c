package effect

import "slices"

// Wildcard reports whether all of text matches pattern, in which * stands for
// any run of characters, slashes and newlines included.
//
// It is the simplest of the four glob dialects in stile:
//   - Wildcard has only *. It is for text: the user's command and tool patterns, addresses, device names.
//   - [path.Match] has *, ? and [a-z], and none crosses a slash. It is for the built-in lists of paths, and make's targets.
//   - doublestar adds ** and {a,b}. It is for the globs that hosts and programs take, such as the names of a [Tree].
//   - mvdan's pattern package is bash's own dialect. It is for words of the shell.
//
// The paths in a configuration file are no globs: each covers all that is under it.
func Wildcard(pattern, text string) bool {
	p, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && pattern[p] == text[t]:
			p++
			t++
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p == len(pattern)
}

// WildcardAny reports whether text matches one of the patterns, as in [Wildcard].
func WildcardAny(text string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Wildcard(pattern, text) })
}
