package gemini

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/host"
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
	gemini := host.ParentOf(strconv.Itoa(os.Getppid())) // a shell stands between, to see whether stile fails
	return gemini != "" && interactive("/proc/"+gemini)
}

// interactive applies Gemini's own test to the folder of a process.
func interactive(process string) bool {
	for _, stream := range [...]string{"/fd/0", "/fd/1"} {
		if device, _ := os.Readlink(process + stream); !strings.HasPrefix(device, "/dev/pts/") && !strings.HasPrefix(device, "/dev/tty") {
			return false
		}
	}
	cmdline, _ := os.ReadFile(process + "/cmdline")
	environ, err := os.ReadFile(process + "/environ")
	args := strings.Split(string(cmdline), "\x00")
	variables := append(strings.Split(string(environ), "\x00"), os.Environ()...) // the hook's has those of a .env file
	return err == nil && slices.ContainsFunc(args, isGemini) && !slices.ContainsFunc(args, mayBePrompt) &&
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
