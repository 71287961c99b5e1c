package git

import (
	"slices"
	"strings"
)

var patchOptions = []string{"--patch", "--unified", "--word-diff", "--color-words", "--binary", "--check", "--cc", "--dd", "--diff-merges", "--remerge-diff"}

// AsksForPatch reports whether an argument may have a query such as "git log" print lines of files. Short flags come in bundles.
func AsksForPatch(arg string) bool {
	if strings.HasPrefix(arg, "--") {
		return slices.ContainsFunc(patchOptions, func(option string) bool { return strings.HasPrefix(arg, option) })
	}
	flags, isFlag := strings.CutPrefix(arg, "-")
	if value := strings.IndexAny(flags, "SGIO"); value >= 0 {
		flags = flags[:value]
	}
	return isFlag && strings.ContainsAny(flags, "puUcL")
}
