package copilot

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/host"
	"github.com/stile/stile/internal/sys/agentpaths"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/procs"
)

func hookFile(sys paths.System) string { return agentpaths.Copilot.Dir(sys) + "/hooks/stile.json" }

func runsHooks(file string, s host.Settings) error {
	if len(s.Get("disabledHooks").Array()) > 0 { // each is a hash of what the hook runs
		return fmt.Errorf("%s sets disabledHooks, which may switch stile off", file)
	}
	return host.RunsHooks(file, s)
}

// settingsFiles lists a project's settings whether or not it is trusted, since that takes one key press.
func settingsFiles(sys paths.System, dir string) []string {
	files := []string{agentpaths.Copilot.Dir(sys) + "/settings.json"}
	for _, folder := range host.ProjectFolders(sys, dir) {
		for _, settings := range [...]string{"/.github/copilot/settings", "/.claude/settings"} {
			files = append(files, folder+settings+".json", folder+settings+".local.json")
		}
	}
	return files
}

func checkSettings(_ *host.Host, sys paths.System, dir string) (err error) {
	for _, file := range settingsFiles(sys, dir) {
		s, fault := host.ReadCommentedSettings(file)
		if fault == nil {
			fault = runsHooks(file, s)
		}
		err = errors.Join(err, fault)
	}
	return err
}

// hasDenials reports whether the user or an administrator may have told Copilot to refuse the call.
func hasDenials(e *host.Event, call effect.Call) bool {
	deniesAddresses := func(file string) bool {
		s, _ := host.ReadCommentedSettings(file) // nor does Copilot read a broken one
		return s.Get("deniedUrls.#").Int() > 0
	}
	return slices.ContainsFunc(procs.Arguments(os.Getppid()), func(arg string) bool { return strings.HasPrefix(arg, "--deny-") }) ||
		host.Exists("/etc/github-copilot/managed-settings.json") || host.Exists("/Library/Application Support/GitHubCopilot/managed-settings.json") ||
		(call.Op == effect.OpFetch || call.Op == effect.OpShell) && slices.ContainsFunc(settingsFiles(e.System, e.Call.Dir), deniesAddresses)
}

// headless reports whether the Copilot that runs this hook would turn a question into a refusal.
func headless() bool {
	onTerminal, known := procs.OnTerminal(os.Getppid(), 0)
	return known && !onTerminal || slices.ContainsFunc(procs.Arguments(os.Getppid()), func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		short := strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--")
		return flag == "--prompt" || short && strings.Contains(flag, "p") || strings.HasSuffix(arg, "autopilot")
	})
}

// nameServer turns server-tool into mcp__server__tool, so that one rule serves every host.
// Both names may hold hyphens, so only the servers' own tell where the first ends.
func nameServer(u *host.Use) {
	servers := []string{"github-mcp-server"}
	defined := agentpaths.Copilot.Servers
	files := agentpaths.Copilot.Places(u.System, defined.User...)
	for _, folder := range host.ProjectFolders(u.System, u.Call.Dir) {
		for _, name := range defined.Project {
			files = append(files, folder+"/"+name)
		}
	}
	for _, file := range files {
		s, _ := host.ReadCommentedSettings(file) // Copilot starts no server from a file that cannot be read
		for name := range s.Get(defined.Key).ForEach {
			servers = append(servers, strings.ReplaceAll(name.Str, ".", "-"))
		}
	}
	written := u.Event.Call.Tool
	server, _, named := strings.Cut(written, "-")
	for _, known := range servers {
		if strings.HasPrefix(written, known+"-") && len(known) > len(server) {
			server = known
		}
	}
	if named {
		u.Call.App, u.Call.Tool = server, "mcp__"+server+"__"+written[len(server)+1:]
	}
}
