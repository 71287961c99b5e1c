package effect

import (
	"slices"
	"strings"
)

// ClientPrograms need what the sandbox takes away, and run no code from their directory.
// So a confined call can have them run outside.
var ClientPrograms = []string{
	"git", "jj", "gh", "glab", "curl", "wget", "ssh", "docker", "docker-compose", "podman", "kubectl", "aws", "gcloud", "az",
	"psql", "pg_isready", "mysql", "redis-cli", "dig", "nslookup", "host", "ping", "lsof", "ss", "netstat", "fuser", "stile",
}

// GitStarts is the detail of the [RunProject] effect that a git command has for its hooks and drivers.
const GitStarts = "run the repository's hooks or drivers"

// Client is one invocation of one of the [ClientPrograms], as a call spells it. Its texts may contain a [Hole].
type Client struct {
	Words []string `json:"words"`
	// Env holds the variables that the call sets for it, as NAME=VALUE.
	Env []string `json:"env,omitempty"`
	// Approved are the rules that stop it, and that whoever lets the call run has lifted.
	Approved []Rule `json:"approved,omitempty"`
}

// Spells reports whether the invocation may turn out as these arguments.
func (c Client) Spells(args []string) bool { return slices.EqualFunc(c.Words, args, fills) }

// Sets reports whether the invocation may get the variable from its call.
func (c Client) Sets(variable string) bool {
	return slices.ContainsFunc(c.Env, func(written string) bool { return fills(written, variable) })
}

func fills(written, text string) bool {
	plain := strings.NewReplacer("*", "\x01", Hole, "*")
	return Wildcard(plain.Replace(written), plain.Replace(text))
}
