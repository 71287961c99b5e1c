package catalog

import (
	"encoding/base64"
	"encoding/binary"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stile/stile/internal/check/analyze/lang"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/git"
)

// repository returns the one that a command of GitHub's or GitLab's client works on, or
// "" for that of its directory. Operations, if any, are the routes and mutations that it may call.
func (m *match) repository(operations []string, all []argument) (string, bool) {
	for _, a := range all {
		// GitLab merges at a line of "/merge", and bots obey such lines everywhere.
		hidden := m.is(traitQuickActions) && (a.role == roleRead || !a.value.OnlyNamesOrNumbers())
		if a.role == roleURL || hidden || a.role == roleSent && holdsSlashCommand(a.value.Text) {
			return "", false
		}
	}
	named := m.values("-R", "--repo", "GH_REPO")
	switch {
	case len(operations) == 0:
		named = append(named, slices.DeleteFunc(slices.Clone(m.words), isNoAddress)...)
	case len(m.words) != 1:
		return "", false
	case m.words[0].Text == "graphql":
		return m.mutatedRepository(operations)
	default:
		owner, ok := routedRepository(m.words[0], operations)
		if !ok || owner != "" {
			return owner, ok
		}
	}
	place := ""
	for _, name := range named {
		next := git.RepositoryName(name.Text)
		if !name.Known() || next == "" || place != "" && next != place {
			return "", false
		}
		place = next
	}
	return place, true
}

func holdsSlashCommand(text string) bool {
	if _, value, isField := strings.Cut(text, "="); isField {
		text += "\n" + value
	}
	for line := range strings.Lines(text) {
		if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); len(word) > 1 && strings.LastIndexByte(word, '/') == 0 && unicode.IsLetter(rune(word[1])) {
			return true
		}
	}
	return false
}

// isNoAddress reports whether an operand cannot be the address of a pull request or issue, which would name its repository.
func isNoAddress(word effect.Value) bool {
	if strings.HasPrefix(word.Text, effect.Hole) {
		return word.OnlyNamesOrNumbers()
	}
	first, _, _ := strings.Cut(word.Text, " ")
	return !strings.Contains(first, "://") && (!strings.Contains(first, "/") || !strings.Contains(first, "#"))
}

// routedRepository reads repos/OWNER/NAME/ROUTE and projects/OWNER%2FNAME/ROUTE.
func routedRepository(endpoint effect.Value, routes []string) (string, bool) {
	text := strings.TrimPrefix(endpoint.Text, "/")
	parts := strings.SplitN(text, "/", 4)
	if strings.HasPrefix(text, "projects/") {
		parts = strings.SplitN(text, "/", 3)
	}
	route := parts[len(parts)-1]
	owner, err := url.PathUnescape(strings.Join(parts[1:max(1, len(parts)-1)], "/"))
	plain := path.Clean(text) == text && !strings.ContainsAny(route, `%?#\`) && endpoint.OnlyNamesOrNumbers() && !strings.Contains(owner, effect.Hole)
	if err != nil || !plain || parts[0] != "repos" && parts[0] != "projects" || !slices.ContainsFunc(routes, func(glob string) bool {
		matched, _ := path.Match(glob, route) // a glob that is malformed matches nothing
		return matched
	}) {
		return "", false
	}
	if slices.Contains([]string{"{owner}/{repo}", ":owner/:repo", ":id", ":fullpath"}, owner) {
		return "", true
	}
	if _, err := strconv.Atoi(owner); err == nil {
		return "#" + owner, true
	}
	return git.RepositoryName(owner), git.RepositoryName(owner) != "" && !strings.ContainsAny(owner, "{:")
}

// mutatedRepository returns the one repository that all the ids of a mutation belong to.
func (m *match) mutatedRepository(allowed []string) (place string, ok bool) {
	fields := map[string]string{}
	for _, field := range m.values("-f", "--raw-field", "-F", "--field") {
		name, value, _ := strings.Cut(field.Text, "=")
		if _, repeated := fields[name]; repeated || strings.Contains(name, effect.Hole) {
			return "", false
		}
		fields[name] = value
	}
	mutations := lang.Mutations(fields["query"])
	for _, mutation := range mutations {
		if !slices.Contains(allowed, mutation.Name) || len(mutation.IDs) == 0 {
			return "", false
		}
		for _, id := range mutation.IDs {
			if variable, isVariable := strings.CutPrefix(id, "$"); isVariable {
				id = fields[variable]
			}
			next := repositoryOfNode(id)
			if next == "" || place != "" && next != place {
				return "", false
			}
			place = next
		}
	}
	return place, len(mutations) > 0
}

// repositoryOfNode reads a GitHub node id: a type, then in base64 a MessagePack
// list of a zero, the repository's number and the node's own.
func repositoryOfNode(id string) string {
	const uint32Follows = 0xce
	kind, encoded, _ := strings.Cut(id, "_")
	list, err := base64.RawURLEncoding.DecodeString(encoded)
	inRepository := slices.Contains([]string{"R", "PR", "PRR", "PRRC", "PRRT", "I", "IC", "D", "DC"}, kind)
	if err != nil || !inRepository || len(list) < 7 || list[1] != 0 || list[2] != uint32Follows {
		return ""
	}
	return "#" + strconv.FormatUint(uint64(binary.BigEndian.Uint32(list[3:])), 10)
}
