package effect

import "slices"

// Wildcard reports whether all of text matches pattern, in which * stands for
// any run of characters, slashes and newlines included.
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
