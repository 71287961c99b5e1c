package sandbox

import (
	"slices"
	"strings"
)

// Unconfined is the comment by which an agent asks that a command not be confined.
const Unconfined = "# unconfined"

// Note is what an agent is told when a confined command fails.
const Note = "stile ran this command confined: no network, no secrets, and writes only in the workspace (not .git) and temp. " +
	"If that is why it failed, send it again with the first line `" + Unconfined + "`, which asks the user or their judge."

// MayHaveHindered reports whether output has an error that the sandbox can cause.
func MayHaveHindered(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc([]string{
		"read-only file system", "permission denied", "operation not permitted", "resource busy", "cross-device link",
		"network is unreachable", "connection refused", "name resolution", "could not resolve", "failed to connect",
		"erofs", "eacces", "econnrefused", "enetunreach", "enotfound", "eai_again",
	}, func(sign string) bool { return strings.Contains(output, sign) })
}
