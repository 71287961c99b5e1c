package mcp

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
)

// Launch is how a server is started, or else reached.
type Launch struct {
	Command []string
	Dir     string
	Env     []string

	URL     string
	Headers map[string]string
}

// launch reads the definition under each agent's names for its parts, with expand applied to every text.
func (s Server) launch(sys paths.System, expand func(string) string) Launch {
	d := s.definition
	l := Launch{
		// The user's own server starts at home, where a project's packages cannot stand in for it.
		Dir: sys.Abs(cmp.Or(s.Root, sys.Home), sys.Expand(expand(d.Get("cwd").Str))),
		URL: expand(cmp.Or(d.Get("httpUrl").Str, d.Get("url").Str)), Headers: map[string]string{},
	}
	for _, word := range slices.Concat(d.Get("command").Array(), d.Get("args").Array()) {
		l.Command = append(l.Command, expand(word.String()))
	}
	for name, value := range d.Get("[env,environment]|@join").Map() {
		l.Env = append(l.Env, name+"="+expand(value.String()))
	}
	slices.Sort(l.Env)
	for name, value := range d.Get("[headers,http_headers]|@join").Map() {
		l.Headers[name] = expand(value.String())
	}
	for name, variable := range d.Get("env_http_headers").Map() {
		l.Headers[name] = expand("${" + variable.Str + "}")
	}
	if variable := d.Get("bearer_token_env_var").Str; variable != "" {
		l.Headers["Authorization"] = expand("Bearer ${" + variable + "}")
	}
	return l
}

func asWritten(text string) string { return text }

// expander fills in ${NAME}, ${NAME:-DEFAULT}, ${env:NAME}, {env:NAME} and, for the agents that do, $NAME.
// What names no variable stays as it is, since it may be a shell's.
func (s Server) expander(sys paths.System) func(string) string {
	project := cmp.Or(s.Root, sys.Home) // the user's own server is given no project, which may not be trusted
	own := map[string]string{"userHome": sys.Home, "workspaceFolder": project, "CLAUDE_PROJECT_DIR": project, "CLAUDE_PLUGIN_ROOT": s.plugin}
	reference := regexp.MustCompile(`(?:\$?\{env:|\$\{)(\w+)(:-[^}]*)?\}|\$(\w+)`)
	return func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(written string) string {
			parts := reference.FindStringSubmatch(written)
			name, fallback := parts[1], parts[2]
			if slices.Contains([]string{"gemini", "copilot", "pi"}, s.Host) {
				name += parts[3]
			}
			if value, set := os.LookupEnv(name); set || own[name] != "" || fallback != "" {
				return cmp.Or(own[name], value, strings.TrimPrefix(fallback, ":-"))
			}
			return written
		})
	}
}

// Shown returns the server's command or address, less any secret in it.
func (s Server) Shown(sys paths.System) string {
	l := s.launch(sys, asWritten)
	return secret.Redact(strings.TrimSpace(strings.Join(slices.Concat(l.Env, l.Command), " ") + " " + l.URL))
}
