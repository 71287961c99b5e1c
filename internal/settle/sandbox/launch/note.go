package launch

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// LauncherFlags returns the flags of the launcher that a wrapped command
// starts, and none for any other command. The agent's own words are never among them:
// a wrapper repeats those only in a leading branch that never runs, or after the launcher.
func LauncherFlags(binary, command string) []string {
	if len(command) > MaxWrapped || !strings.Contains(command, "--session=") {
		return nil
	}
	var statements []*syntax.Stmt
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(command)) {
		if err != nil {
			continue // what follows the launcher need not parse
		}
		if _, unreached := statement.Cmd.(*syntax.IfClause); !unreached {
			statements = append(statements, statement)
		}
	}
	if len(statements) == 0 {
		return nil
	}
	commands := commandsIn(statements[0], MaxWrapped)
	if len(commands) == 0 {
		return nil
	}
	words := commands[0]
	for len(words) > 0 && words[0] != binary && (words[0] == "exec" || words[0] == "env" || strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	end := slices.Index(words, "--")
	if end < 2 || strings.ReplaceAll(words[0], `\'`, "'") != binary || words[1] != "run" {
		return nil
	}
	return words[2:end]
}

// Note returns what an agent is told when a command fails under a launcher with these flags.
// It is empty if the output has the sandbox's own report, or no sign that the sandbox is the cause.
func Note(flags []string, output string) string {
	switch {
	case strings.Contains(output, ReportMark), !mayHaveHindered(output), slices.Contains(flags, "--"+SignalsOnlyFlag):
		return ""
	case slices.Contains(flags, "--"+ReadOnlyFlag):
		return "stile ran this command confined, as its mode allows no changes: no network, no secrets, and writes only in temp."
	}
	if file := refusedSecret(output); file != "" {
		return "stile's sandbox keeps secret files from code. If the command needs this one, send it again with the last line `" +
			effect.GrantComment([]effect.Grant{{Kind: effect.SecretGrant, Value: file}}) + "`, which asks the user."
	}
	return "stile ran this command in its sandbox, which keeps it from secrets, from most of the network, and from writing outside the workspace and temp. " +
		"If that is why it failed, send it again with a last line of the form # grant: KIND VALUE (path, host, port, secret, socket or device), " +
		"or as a last resort `" + effect.Unconfined + "`. Either asks the user."
}

// refusedSecret returns the file that a line of output names as not readable, if that may be a project's secret.
func refusedSecret(output string) string {
	for line := range strings.Lines(output) {
		if !strings.Contains(strings.ToLower(line), "permission denied") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return c <= ' ' || strings.ContainsRune("'\"`:,()", c) }) {
			if strings.Contains(word, ".") && loss.MayBeSecret(word) && !strings.Contains(path.Dir(word), "/.") {
				return word
			}
		}
	}
	return ""
}

// mayHaveHindered reports whether output has an error that the sandbox can cause.
func mayHaveHindered(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc([]string{
		"read-only file system", "permission denied", "operation not permitted", "resource busy", "cross-device link",
		"network is unreachable", "connection refused", "name resolution", "could not resolve", "failed to connect",
		"erofs", "eacces", "econnrefused", "enetunreach", "enotfound", "eai_again",
	}, func(sign string) bool { return strings.Contains(output, sign) })
}

// ReportMark begins each line that the sandbox adds to a program's output.
const ReportMark = "stile's sandbox "

// JobNews returns, once, what the sandbox has had to say of a session's jobs since their calls ended.
func JobNews(sys paths.System, sessionID string) string {
	news, _ := textfile.Take(NewsFile(sys, sessionID)) // there is seldom any
	return news
}

// NewsFile returns where a session's news wait. It is empty if there is no session.
func NewsFile(sys paths.System, sessionID string) string {
	return session.NoteFile(sys, sessionID, "job-news1", "")
}
