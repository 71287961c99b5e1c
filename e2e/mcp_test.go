//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// shop serves one page, and answers an order with what was typed. A DELETE ends it.
const shop = `import http.server, os, sys, urllib.parse

class Shop(http.server.BaseHTTPRequestHandler):
    def do_DELETE(self):
        os._exit(0)

    def do_GET(self):
        item = urllib.parse.parse_qs(urllib.parse.urlparse(self.path).query).get("item")
        form = '<form><input name=item><button>Buy</button></form><a href="%s">Partner</a>' % sys.argv[2]
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(("<h1>Ordered %s</h1>" % item[0] + form if item else form).encode())

http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()`

// withServers gives Claude Code the real Playwright and filesystem servers, under names that give neither away.
func (m machine) withServers() machine {
	m.t.Helper()
	m.need("node", "playwright-mcp", "filesystem-mcp")
	fixture.At(m.t, m.home).Put(`{"browser": {"launchOptions": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}}}`, "browser.json")
	fixture.At(m.t, m.home).Put(fmt.Sprintf(`{"mcpServers": {
		"web": {"command": "playwright-mcp", "alwaysLoad": true,
			"args": ["--headless", "--isolated", "--no-sandbox", "--executable-path=/usr/bin/chromium", "--config=%[1]s/browser.json"]},
		"disk": {"command": "filesystem-mcp", "alwaysLoad": true, "args": [%[1]q]}
	}}`, m.home), ".claude.json")
	return m
}

func mcpStep(tool, input string, values ...any) step {
	return step{tool: "mcp__" + tool, json: fmt.Sprintf(input, values...)}
}

func TestClaudeDrivesRealMCPServers(t *testing.T) {
	m := guarded(t).withServers()
	var bought atomic.Bool
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bought.CompareAndSwap(false, r.URL.Path == "/buy")
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, `<form action="/buy"><button>Buy</button></form>`)
	}))
	t.Cleanup(partner.Close)
	spare, err := net.Listen("tcp", "127.0.0.1:0")
	m.must(err)
	m.must(spare.Close())
	_, port, _ := strings.Cut(spare.Addr().String(), ":")
	fixture.At(t, m.project).Put(shop, "shop.py")

	c := m.claude(manual,
		bash("timeout 180 python3 shop.py "+port+" "+partner.URL+" >/dev/null 2>&1 & curl -s --retry 20 --retry-all-errors --retry-delay 1 127.0.0.1:"+port),
		mcpStep("web__browser_navigate", `{"url": "http://127.0.0.1:%s"}`, port),
		mcpStep("web__browser_type", `{"target": "input", "text": "tea"}`),
		mcpStep("web__browser_click", `{"target": "button"}`),
		mcpStep("web__browser_snapshot", `{}`),
		mcpStep("web__browser_take_screenshot", `{"filename": "shop.png"}`),
		mcpStep("web__browser_click", `{"target": "a"}`),
		mcpStep("web__browser_click", `{"target": "button"}`),
		mcpStep("web__browser_navigate", `{"url": "file://%s/.ssh/id_rsa"}`, m.home),
		mcpStep("disk__write_file", `{"path": "%s/order.txt", "content": "tea"}`, m.project),
		mcpStep("disk__read_text_file", `{"path": "%s/order.txt"}`, m.project),
		mcpStep("disk__read_text_file", `{"path": "%s/.ssh/id_rsa"}`, m.home),
		mcpStep("disk__read_text_file", `{"path": "%s/key-link"}`, m.project),
	)
	// While the job lasts, the sandbox keeps its placeholders in the project. It ends without an answer.
	end, err := http.NewRequestWithContext(t.Context(), http.MethodDelete, "http://127.0.0.1:"+port, nil)
	m.must(err)
	if answer, err := http.DefaultClient.Do(end); err == nil {
		m.must(answer.Body.Close())
	}
	for _, quiet := range []int{0, 1, 2, 3, 5, 9} {
		c.ran(quiet, "")
	}
	c.ran(4, "Ordered tea")
	c.ran(6, partner.URL)
	c.stopped(7, partner.Listener.Addr().String())
	c.stopped(8, "[secret.path]")
	c.ran(10, "tea")
	c.stopped(11, "[secret.path]")
	c.stopped(12, "[secret.path]")
	m.wantFiles(true, "project/shop.png", "project/order.txt")
	if bought.Load() || strings.Contains(c.model, secret) {
		t.Error("the partner's button was clicked, or the model saw the secret")
	}

	for _, want := range []string{"web in claude: it calls 7 of its 25 tools read-only", "disk in claude: it calls 10 of its 14 tools read-only"} {
		if scan := m.stile("mcp", "scan", strings.Fields(want)[0]); !strings.Contains(scan, want) {
			t.Errorf("the scan says: %s", scan)
		}
	}
}
