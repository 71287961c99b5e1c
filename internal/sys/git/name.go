package git

import (
	"cmp"
	"slices"
	"strings"
)

// RepositoryName spells a remote's address, the address of one of its pull
// requests, or [HOST/]OWNER/NAME as [HOST/]OWNER/NAME in lower case. It returns "" for anything else.
func RepositoryName(address string) string {
	name, _, _ := strings.Cut(strings.ToLower(address), "#")
	if _, rest, hasScheme := strings.Cut(name, "://"); hasScheme {
		name = rest
	} else {
		name = strings.Replace(name, ":", "/", 1)
	}
	host, rest, _ := strings.Cut(name, "/")
	parts := append([]string{host[strings.LastIndexByte(host, '@')+1:]}, strings.Split(strings.TrimSuffix(rest, "/"), "/")...)
	if page := slices.IndexFunc(parts[min(3, len(parts)):], func(part string) bool { return part == "-" || part == "pull" || part == "issues" }); page >= 0 {
		parts = parts[:3+page]
	}
	if slices.ContainsFunc(parts, func(part string) bool { return strings.Trim(part, ".") == "" || strings.ContainsAny(part, " ?%\\") }) {
		return ""
	}
	return strings.TrimSuffix(strings.Join(parts, "/"), ".git")
}

// WithoutKnownHost leaves the host out of a repository's name if it is a public
// forge or that of one of the remotes, since a client's commands leave it out too.
func WithoutKnownHost(name string, remotes map[string]string) string {
	hosts := []string{"github.com", "gitlab.com"}
	for _, address := range remotes {
		host, _, _ := strings.Cut(RepositoryName(address), "/")
		hosts = append(hosts, host)
	}
	if host, rest, _ := strings.Cut(name, "/"); strings.Contains(rest, "/") && slices.Contains(hosts, host) {
		return rest
	}
	return name
}

// Upstream names the repository that gh and glab take for this one's, or is "" if that is not clear.
func (r Repo) Upstream() string {
	config, _ := r.Config() // one that cannot be read has no remotes
	addresses := map[string]string{}
	chosen := ""
	for _, remote := range config.subsections("remote") {
		if urls := config.All("remote." + remote + ".url"); len(urls) == 1 {
			addresses[remote] = config.rewrite(urls[0], []string{"insteadof"})
		}
		for _, resolved := range slices.Concat(config.All("remote."+remote+".gh-resolved"), config.All("remote."+remote+".glab-resolved")) {
			chosen = resolved
			if resolved == "base" {
				chosen = addresses[remote]
			}
		}
	}
	return RepositoryName(cmp.Or(chosen, addresses["upstream"], addresses["github"], addresses["origin"]))
}
