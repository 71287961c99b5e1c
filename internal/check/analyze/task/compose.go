package task

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// composeNames are looked for in this order, and each may have an override beside it.
var composeNames = []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}

// containedKeys are the keys of a service that give a container nothing of this machine's, once their paths are checked.
var containedKeys = []string{
	"image", "build", "command", "entrypoint", "environment", "env_file", "ports", "expose", "volumes", "tmpfs", "networks", "links",
	"depends_on", "healthcheck", "restart", "container_name", "hostname", "domainname", "user", "working_dir", "labels", "logging",
	"profiles", "platform", "pull_policy", "init", "tty", "stdin_open", "stop_signal", "stop_grace_period", "read_only", "cap_drop",
	"mem_limit", "mem_reservation", "cpus", "shm_size", "ulimits", "extra_hosts", "dns", "scale", "deploy",
}

type composeFile struct {
	Services map[string]map[string]any
	Volumes  map[string]map[string]any
	Networks map[string]map[string]any
	// With any of these, the file alone does not say what runs.
	Include, Secrets, Configs any
}

// Compose identifies the compose files that a command in dir would use, as they
// stand: their paths and a hash. It returns "" unless every container is kept to
// the paths that inside accepts.
func Compose(dir string, files []string, read func(path string) (text string, ok bool), inside func(path string) bool) string {
	files = slices.Clone(files)
	for _, name := range composeNames {
		if _, ok := read(path.Join(dir, name)); ok && len(files) == 0 {
			files = append(files, name)
			for _, extension := range []string{".yaml", ".yml"} {
				override := strings.TrimSuffix(name, path.Ext(name)) + ".override" + extension
				if _, ok := read(path.Join(dir, override)); ok {
					files = append(files, override)
				}
			}
		}
	}
	if settings, _ := read(path.Join(dir, ".env")); len(files) == 0 || strings.Contains(settings, "COMPOSE_FILE") {
		return ""
	}
	sum := sha256.New()
	for i, name := range files {
		files[i] = resolve(dir, name)
		// Paths in every file are taken from the first one's folder.
		within := func(name string) bool {
			return !strings.ContainsAny(name, "$~:") && inside(resolve(path.Dir(files[0]), name))
		}
		text, ok := read(files[i])
		var file composeFile
		if !ok || !inside(files[i]) || strings.Contains(text, "\n---") || yaml.Unmarshal([]byte(text), &file) != nil || !file.contained(within) {
			return ""
		}
		fmt.Fprintf(sum, "%q", text)
	}
	return fmt.Sprintf("%s@%.6x", strings.Join(files, ","), sum.Sum(nil))
}

func resolve(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func (f composeFile) contained(within func(string) bool) bool {
	for _, volume := range f.Volumes {
		if volume["driver_opts"] != nil || volume["external"] != nil || volume["name"] != nil { // a bind, or another project's data
			return false
		}
	}
	for _, network := range f.Networks {
		if network["name"] == "host" || network["driver"] == "host" {
			return false
		}
	}
	for _, service := range f.Services {
		for key, value := range service {
			if !slices.Contains(containedKeys, key) && !strings.HasPrefix(key, "x-") || !pathsWithin(key, value, within) {
				return false
			}
		}
	}
	return f.Include == nil && f.Secrets == nil && f.Configs == nil
}

// pathsWithin checks the paths that one key of a service names, in its short and its long form.
func pathsWithin(key string, value any, within func(string) bool) bool {
	if key != "volumes" && key != "env_file" && key != "build" {
		return true
	}
	switch value := value.(type) {
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !pathsWithin(key, item, within) })
	case string:
		if source, _, isMount := strings.Cut(value, ":"); key == "volumes" {
			return !isMount && !strings.Contains(value, "$") || within(source) // a volume's name passes for a path inside
		}
		return within(value)
	case map[string]any:
		for field, inner := range value {
			name, _ := inner.(string)
			isPath := slices.Contains([]string{"source", "path", "context", "dockerfile"}, field)
			harmless := slices.Contains([]string{"type", "target", "read_only", "required", "args", "volume", "consistency"}, field)
			if isPath && !within(name) || !isPath && !harmless {
				return false
			}
		}
		return true
	}
	return false
}
