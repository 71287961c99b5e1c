package ports

import (
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/sys/serving"
)

// Reserved reports whether stile, a judge or an agent uses a port of this machine,
// whether or not something listens there now. The environment is the agent's.
func Reserved(sys paths.System, cfg config.Config, env []string, port uint16) bool {
	number := strconv.Itoa(int(port))
	for _, address := range serving.Addresses(sys) {
		if strings.HasSuffix(address, ":"+number) {
			return true
		}
	}
	if _, err := os.Stat(sys.Home + "/.claude/ide/" + number + ".lock"); err == nil {
		return true
	}
	const openCode, codexLogin = "localhost:4096", "localhost:1455"
	addresses := []string{openCode, codexLogin, cfg.Judges.LLM.BaseURL, cfg.Judges.LLM.Proxy, cfg.Judges.Quick.BaseURL, cfg.Judges.Quick.Proxy}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		switch vendor, rest, _ := strings.Cut(strings.ToUpper(name), "_"); vendor {
		case "ANTHROPIC", "CLAUDE", "OPENAI", "CODEX", "GEMINI", "GOOGLE", "OPENCODE", "PI", "STILE":
			if strings.HasSuffix(rest, "PORT") {
				value = "localhost:" + value
			}
			addresses = append(addresses, value)
		case "HTTP", "HTTPS", "ALL":
			if rest == "PROXY" {
				addresses = append(addresses, value)
			}
		}
	}
	for _, address := range addresses {
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		if u, err := url.Parse(address); err == nil && IsLocal(u.Hostname()) && u.Host == net.JoinHostPort(u.Hostname(), number) {
			return true
		}
	}
	return false
}

// IsLocal reports whether a host's name or address means this machine by its spelling.
func IsLocal(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback() || address.Unmap().IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
