package gemini

import (
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/procs"
)

// alwaysConfirms reports whether a question about the tool is sure to reach
// Gemini's dialog. It runs a trusted server's tool without one, and so an edit
// that it fails to preview.
func alwaysConfirms(tool string) bool {
	return tool == shellTool || tool == "read_file" || tool == "write_file" || tool == searchTool
}

// hasDialog reports whether the Gemini that runs this hook is sure to be
// interactive. A headless one waits for ever on a question. Only Linux tells.
func hasDialog() bool {
	gemini := procs.Parent(os.Getppid()) // a shell stands between, to see whether stile fails
	reads, _ := procs.OnTerminal(gemini, 0)
	writes, _ := procs.OnTerminal(gemini, 1)
	return interactive(reads && writes, procs.Arguments(gemini), procs.Environment(gemini))
}

// interactive applies Gemini's own test to how a process was started.
func interactive(onTerminal bool, args, environ []string) bool {
	variables := slices.Concat(environ, os.Environ()) // the hook's has those of a .env file
	return onTerminal && environ != nil && slices.ContainsFunc(args, isGemini) && !slices.ContainsFunc(args, mayBePrompt) &&
		!slices.Contains(variables, "CI=true") && !slices.Contains(variables, "GITHUB_ACTIONS=true")
}

// isGemini tells Gemini's program from another that embeds its core.
func isGemini(arg string) bool {
	return strings.HasSuffix(arg, "/gemini") || strings.HasSuffix(arg, "/gemini.js") || strings.HasSuffix(arg, "/@google/gemini-cli/dist/index.js")
}

// mayBePrompt also takes --p, and -p among other letters, as Gemini's parser does.
func mayBePrompt(arg string) bool {
	flag, _, _ := strings.Cut(arg, "=")
	if long, ok := strings.CutPrefix(flag, "--"); ok {
		long, _, _ = strings.Cut(long, ".")
		return long == "prompt" || long == "p" || long == "query" || strings.HasSuffix(long, "acp") || strings.HasSuffix(long, "Acp")
	}
	return strings.HasPrefix(flag, "-") && strings.Contains(flag, "p")
}
