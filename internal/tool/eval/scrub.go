package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/secret"
	"github.com/stile/stile/internal/sys/textfile"
)

// A scrubber takes out of a text what identifies its user. Each stand-in is a
// plain word, so that a command still parses as it did.
type scrubber struct{ swaps []swap }

type swap struct {
	pattern *regexp.Regexp
	with    func(match string) string
}

// commonNames identify nobody, and commands are full of them.
var commonNames = []string{
	"admin", "api", "app", "bin", "build", "dev", "docs", "git", "lib", "node", "project", "root", "src", "test", "tests", "tmp", "user", "web", "work", "www",
}

func newScrubber(sys paths.System, projects []string) (scrubber, error) {
	known, err := aliased(sys, projects)
	if err != nil {
		return scrubber{}, err
	}
	var s scrubber
	s.add(`(?i)[\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b`, withoutEmail)
	s.add(`\b\d{1,3}(?:\.\d{1,3}){3}\b|(?i:\b[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){1,6}:[0-9a-f]{1,4}\b)`, withoutAddress)
	s.add(`user\.name[= ](?:"[^"]*"|'[^']*'|[^\s"';&|]+)`, func(match string) string { return match[:len("user.name=")] + "user" })
	// One project's path or name may begin another's.
	longestFirst := slices.SortedStableFunc(slices.Values(known), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	alias := func(root string) string { return fmt.Sprint("p", slices.Index(known, root)+1) }
	for _, root := range longestFirst {
		s.folder(root, "~/"+alias(root))
		s.folder(sys.Abbreviate(root), "~/"+alias(root))
	}
	s.folder(sys.Home, "~")
	for _, root := range longestFirst {
		s.name(path.Base(root), alias(root))
	}
	s.name(sys.User, "user")
	return s, nil
}

func (s *scrubber) add(pattern string, with func(string) string) {
	s.swaps = append(s.swaps, swap{regexp.MustCompile(pattern), with})
}

func (s *scrubber) folder(dir, standIn string) {
	dir = strings.ToValidUTF8(dir, "\uFFFD") // as the audit spells it
	s.add(regexp.QuoteMeta(dir)+`[\pL\pN_-]*`, func(match string) string {
		if match != dir {
			return match
		}
		return standIn
	})
}

func (s *scrubber) name(name, standIn string) {
	if len(name) < 3 || slices.Contains(commonNames, strings.ToLower(name)) {
		return
	}
	s.add(`(?i)[\pL\pN]*`+regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD"))+`[\pL\pN]*`, func(match string) string {
		if !strings.EqualFold(match, name) {
			return match
		}
		return standIn
	})
}

func (s *scrubber) text(text string) string {
	text = secret.Redact(text)
	for _, swap := range s.swaps {
		text = swap.pattern.ReplaceAllStringFunc(text, swap.with)
	}
	return text
}

func withoutEmail(match string) string {
	if strings.HasPrefix(match, "git@") {
		return match
	}
	return "user@example.com"
}

func withoutAddress(match string) string {
	switch address, err := netip.ParseAddr(match); {
	case err != nil, address.IsLoopback(), address.IsUnspecified():
		return match
	case address.Is4():
		return "192.0.2.1"
	}
	return "2001:db8::1"
}

// aliased returns every project that has been exported, these included. A
// project's alias is its place in the list, which only ever grows.
func aliased(sys paths.System, projects []string) ([]string, error) {
	file := sys.State + "/judge/aliases.json"
	table := struct {
		Version  int      `json:"v"`
		Projects []string `json:"projects"`
	}{Version: version}
	if err := textfile.ReadJSON(file, &table); err != nil && !errors.Is(err, fs.ErrNotExist) || table.Version != version {
		return nil, fmt.Errorf("%s is damaged, or from a newer stile", sys.Abbreviate(file))
	}
	for _, root := range projects {
		if root != "" && !slices.Contains(table.Projects, root) {
			table.Projects = append(table.Projects, root)
		}
	}
	return table.Projects, textfile.ReplaceJSON(file, table)
}
