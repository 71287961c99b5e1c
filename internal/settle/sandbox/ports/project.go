package ports

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/textfile"
)

// Pinned returns the ports that the .env and compose files of the project at root named
// when this was first asked. The agent can edit those files, so later changes do not count.
func Pinned(sys paths.System, root string) (ports []uint16) {
	file := session.ServicesFile(sys, root)
	if _, err := os.Lstat(file); err != nil {
		text, _ := json.Marshal(namedIn(root, 2)) // numbers always can be
		_, _ = textfile.Create(file, text)        // without a pin there are none
	}
	text, _ := textfile.Read(file)
	_ = json.Unmarshal(text, &ports) // as above
	return ports
}

func namedIn(dir string, depth int) (ports []uint16) {
	const crowded = 200
	entries, _ := os.ReadDir(dir) // what cannot be read names none
	for _, entry := range entries {
		var named func(text string) []string
		switch name := entry.Name(); {
		case entry.IsDir():
			if depth > 0 && len(entries) < crowded && name[0] != '.' && name != "node_modules" && name != "vendor" {
				ports = append(ports, namedIn(dir+"/"+name, depth-1)...)
			}
			continue
		case name == ".env", strings.HasPrefix(name, ".env."):
			named = inEnv
		case strings.Contains(name, "compose") && (path.Ext(name) == ".yml" || path.Ext(name) == ".yaml"):
			named = inCompose
		default:
			continue
		}
		text, _ := textfile.ReadRegular(dir + "/" + entry.Name())
		for _, number := range named(string(text)) {
			const dockerAPI, dockerTLS = 2375, 2376 // which are as good as root
			if port, err := strconv.ParseUint(number, 10, 16); err == nil && port != dockerAPI && port != dockerTLS {
				ports = append(ports, uint16(port))
			}
		}
	}
	return ports
}

func inEnv(text string) (ports []string) {
	usual := map[string]string{"postgres": "5432", "postgresql": "5432", "mysql": "3306", "mariadb": "3306", "redis": "6379", "mongodb": "27017", "amqp": "5672"}
	setting := regexp.MustCompile(`^\s*(?:export\s+)?(?:\w+_|PG)?PORT\s*=\s*["']?(\d+)`)
	address := regexp.MustCompile(`(?:(\w+)(?:\+\w+)?://(?:[^/@\s]*@)?|[^\w.-])(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::(\d+)|[/?"'\s]|$)`)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		if m := setting.FindStringSubmatch(line); m != nil {
			ports = append(ports, m[1])
		}
		for _, m := range address.FindAllStringSubmatch(line, -1) {
			if m[2] == "" {
				m[2] = usual[m[1]]
			}
			ports = append(ports, m[2])
		}
	}
	return ports
}

func inCompose(text string) (ports []string) {
	var file struct {
		Services map[string]struct{ Ports []any } // each is a number, a text or a table
	}
	_ = yaml.Unmarshal([]byte(text), &file) // what does not parse names none
	published := regexp.MustCompile(`(\d+)\}?:\d+(?:/tcp)?$|published:(?:\$\{\w+:?-)?(\d+)`)
	for _, service := range file.Services {
		for _, port := range service.Ports {
			if m := published.FindStringSubmatch(fmt.Sprint(port)); m != nil {
				ports = append(ports, m[1]+m[2])
			}
		}
	}
	return ports
}

// Published reports whether a container of the engine behind a socket publishes the port.
func Published(socket string, port uint16) bool {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	reply, err := client.Get("http://engine/containers/json") //nolint:noctx // the client has a limit
	if err != nil {
		return false
	}
	defer reply.Body.Close() //nolint:errcheck // only read
	type mapping struct {
		PublicPort uint16
		Type       string
	}
	type container struct{ Ports []mapping }
	var containers []container
	_ = json.NewDecoder(reply.Body).Decode(&containers) // another kind of server publishes none
	return slices.ContainsFunc(containers, func(c container) bool { return slices.Contains(c.Ports, mapping{port, "tcp"}) })
}
