package git

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// maxIncludes bounds the files that one configuration may pull in.
const maxIncludes = 64

// Setting is one line of configuration. Its key is spelled as by
// `git config --list`: lower case, but for the subsection.
type Setting struct{ Key, Value string }

// Config is every setting that may be in force, weakest first. It holds those
// of all conditional includes, whether or not their conditions are met.
type Config []Setting

// optional starts a path that git passes over if it is missing. An older git takes it for part of the name.
const optional = ":(optional)"

// Config reads the system's, the user's and the repository's configuration, and that in the environment.
// A file that a variable names is read beside the usual one, since a command may unset the variable.
func (r Repo) Config() (Config, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	loader := configLoader{home: home}
	for _, file := range [...]string{
		"/etc/gitconfig",
		systemConfig(),
		cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config") + "/git/config",
		home + "/.gitconfig",
		os.Getenv("GIT_CONFIG_GLOBAL"),
		r.Common + "/config",
		r.Dir + "/config.worktree",
	} {
		if err := loader.load(file); err != nil {
			return nil, err
		}
	}
	err = loader.add(r.Top+"/", environmentSettings())
	return loader.config, err
}

// systemConfig returns the system's file, where that is not the usual one.
func systemConfig() string {
	if file := os.Getenv("GIT_CONFIG_SYSTEM"); file != "" || runtime.GOOS != "darwin" {
		return file
	}
	return cmp.Or(os.Getenv("HOMEBREW_PREFIX"), "/opt/homebrew") + "/etc/gitconfig"
}

// environmentSettings returns those of GIT_CONFIG_COUNT.
func environmentSettings() (settings []Setting) {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // git refuses to run with a bad one
	for i := range count {
		key := os.Getenv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
		if first < 0 {
			break
		}
		key = strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
		settings = append(settings, Setting{key, os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))})
	}
	return settings
}

type configLoader struct {
	home     string
	includes int
	config   Config
}

func (l *configLoader) load(file string) error {
	if file == "" {
		return nil
	}
	text, err := readFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	settings, err := parseConfig(text)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return l.add(file, settings)
}

// add takes the settings of a file, and follows its includes.
func (l *configLoader) add(file string, settings []Setting) error {
	for _, s := range settings {
		l.config = append(l.config, s)
		if s.Key == "include.path" || strings.HasPrefix(s.Key, "includeif.") && strings.HasSuffix(s.Key, ".path") {
			if err := l.include(file, s.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *configLoader) include(from, file string) error {
	if name, ok := strings.CutPrefix(file, optional); ok {
		if err := l.include(from, name); err != nil {
			return err
		}
		file = "./" + file
	}
	l.includes++
	switch {
	case l.includes > maxIncludes:
		return fmt.Errorf("%s: too many includes", from)
	case strings.HasPrefix(file, "~/"):
		return l.load(l.home + file[1:])
	case strings.HasPrefix(file, "~"), strings.HasPrefix(file, "%("), strings.HasPrefix(file, ":("):
		return fmt.Errorf("%s: cannot follow the include of %s", from, file)
	case strings.HasPrefix(file, "/"), filepath.IsAbs(file):
		return l.load(file)
	}
	// Not cleaned, since git lets the kernel say what ".." means after a symlink.
	return l.load(from[:strings.LastIndexAny(from, "/"+string(filepath.Separator))+1] + file)
}

// All returns every value of key.
func (c Config) All(key string) []string {
	var values []string
	for _, s := range c {
		if s.Key == key {
			values = append(values, s.Value)
		}
	}
	return values
}

// MayEnable reports whether any value of key is other than false.
func (c Config) MayEnable(key string) bool {
	return slices.ContainsFunc(c.All(key), func(value string) bool {
		return !slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(value))
	})
}

// Aliases returns every definition that the alias may have.
func (c Config) Aliases(name string) (definitions []string) {
	spellings := []string{"alias." + name, "alias.." + name, "alias." + name + ".command"}
	for _, s := range c {
		if slices.ContainsFunc(spellings, func(key string) bool { return strings.EqualFold(key, s.Key) }) {
			definitions = append(definitions, s.Value)
		}
	}
	return definitions
}

// subsections returns the distinct names in keys of the form section.NAME.key.
func (c Config) subsections(section string) []string {
	var names []string
	for _, s := range c {
		rest, ok := strings.CutPrefix(s.Key, section+".")
		if end := strings.LastIndexByte(rest, '.'); ok && end >= 0 && !slices.Contains(names, rest[:end]) {
			names = append(names, rest[:end])
		}
	}
	return names
}

// Remotes maps each remote's name to the address it pushes to. A repository
// whose configuration cannot be read has none.
func (r Repo) Remotes() map[string]string {
	config, _ := r.Config()
	return config.Remotes()
}

// Remotes maps each remote's name to the address it pushes to, rewritten as git
// would and without credentials. Several addresses are joined by spaces.
func (c Config) Remotes() map[string]string {
	remotes := map[string]string{}
	for _, name := range c.subsections("remote") {
		addresses := c.PushAddresses(name)
		for i, address := range addresses {
			addresses[i] = withoutCredentials(address)
		}
		if len(addresses) > 0 {
			remotes[name] = strings.Join(addresses, " ")
		}
	}
	return remotes
}

// PushAddresses returns where a push to the remote goes, rewritten as git would.
func (c Config) PushAddresses(remote string) []string {
	addresses, rules := c.All("remote."+remote+".pushurl"), []string{"insteadof"}
	if len(addresses) == 0 {
		addresses, rules = c.All("remote."+remote+".url"), []string{"pushinsteadof", "insteadof"}
	}
	for i, address := range addresses {
		addresses[i] = c.rewrite(address, rules)
	}
	return addresses
}

// rewrite applies the longest matching prefix of the first rule that has one.
func (c Config) rewrite(address string, rules []string) string {
	for _, rule := range rules {
		rewritten, longest := "", -1
		for _, base := range c.subsections("url") {
			for _, prefix := range c.All("url." + base + "." + rule) {
				if rest, ok := strings.CutPrefix(address, prefix); ok && len(prefix) > longest {
					rewritten, longest = base+rest, len(prefix)
				}
			}
		}
		if longest >= 0 {
			return rewritten
		}
	}
	return address
}

func withoutCredentials(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme != "http" && scheme != "https" {
		return address
	}
	authority := rest[:strings.IndexAny(rest+"/", `/?#\`)]
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}
