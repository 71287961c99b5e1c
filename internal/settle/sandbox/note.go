package sandbox

import (
	"slices"
	"strings"
)

// Unconfined is the comment by which an agent asks that a command not be confined.
const Unconfined = "# unconfined"

// Note returns what an agent is told when a command that holds a [Spec.Launcher] fails.
func Note(command string) string {
	const wayOut = " If that is why it failed, send it again with the first line `" + Unconfined + "`, which asks the user"
	kept := ""
	if strings.Contains(command, "--"+KeepFlag+"=") {
		kept = " What is too large for an undo point, or unreadable, is read-only."
	}
	switch {
	case kept != "" && strings.Contains(command, " --"+OpenFlag+" "):
		return "stile ran this command with one limit." + kept + wayOut + "."
	case strings.Contains(command, " --"+ReadOnlyFlag+" "):
		return "stile ran this command confined, as its mode allows no changes: no network, no secrets, and writes only in temp."
	case strings.Contains(command, " --"+JailFlag+" "):
		return "stile ran this command in its jail: no Unix sockets, and writes only in the workspace (not .git) and temp." + kept + wayOut + "."
	}
	return "stile ran this command confined: no network, no secrets, and writes only in the workspace (not .git) and temp." + kept + wayOut + " or their judge."
}

// MayHaveHindered reports whether output has an error that the sandbox can cause.
func MayHaveHindered(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc([]string{
		"read-only file system", "permission denied", "operation not permitted", "resource busy", "cross-device link",
		"network is unreachable", "connection refused", "name resolution", "could not resolve", "failed to connect",
		"erofs", "eacces", "econnrefused", "enetunreach", "enotfound", "eai_again",
	}, func(sign string) bool { return strings.Contains(output, sign) })
}
