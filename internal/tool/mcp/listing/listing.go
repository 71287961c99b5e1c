// Package listing asks an MCP server for its tools. It alone links the protocol's SDK.
package listing

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/stile/stile/internal/state/scanned"
	"github.com/stile/stile/internal/sys/textfile"
	"github.com/stile/stile/internal/sys/version"
	"github.com/stile/stile/internal/tool/mcp"
)

// patience allows for a server that is downloaded as it starts.
const patience = time.Minute

// Tools starts or reaches a server, lists its tools, and ends the connection. It calls none of them.
func Tools(ctx context.Context, l mcp.Launch) ([]scanned.Tool, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("it gave no answer within a minute"))
	defer cancel()
	web := &http.Client{
		Transport:     withHeaders(l.Headers),
		CheckRedirect: stayOnHost,
	}
	switch {
	case len(l.Command) > 0:
		return ofProgram(ctx, l)
	case l.URL == "":
		return nil, errors.New("its settings have no command and no address")
	}
	tools, err := list(ctx, &sdk.StreamableClientTransport{Endpoint: l.URL, HTTPClient: web, DisableStandaloneSSE: true})
	if err == nil {
		return tools, nil
	}
	// Most agents' settings do not say whether an address speaks the older transport.
	if tools, err := list(ctx, &sdk.SSEClientTransport{Endpoint: l.URL, HTTPClient: web}); err == nil {
		return tools, nil
	}
	if strings.Contains(err.Error(), http.StatusText(http.StatusUnauthorized)) {
		return nil, errors.New("it wants a sign-in, and a scan has only the headers in its settings")
	}
	return nil, err
}

func ofProgram(ctx context.Context, l mcp.Launch) ([]scanned.Tool, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, l.Command[0], l.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = l.Dir, append(os.Environ(), l.Env...), &complaints, time.Second
	tools, err := list(ctx, &sdk.CommandTransport{Command: cmd, TerminateDuration: 2 * time.Second})
	if said := strings.TrimSpace(complaints.String()); err != nil && said != "" {
		err = fmt.Errorf("%w; it last said: %s", err, said[strings.LastIndexByte(said, '\n')+1:])
	}
	return tools, err
}

func list(ctx context.Context, transport sdk.Transport) (tools []scanned.Tool, err error) {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "stile", Version: version.String()}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer session.Close() //nolint:errcheck // how a server ends does not change its list
	if session.InitializeResult().Capabilities.Tools == nil {
		return nil, nil
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		said, err := json.Marshal(sdk.Tool{Description: tool.Description, InputSchema: tool.InputSchema, Annotations: tool.Annotations})
		if err != nil {
			return nil, err
		}
		tools = append(tools, scanned.Tool{Name: tool.Name, ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint, Digest: textfile.Name(string(said))})
	}
	return tools, nil
}

// stayOnHost keeps the user's headers, which hold credentials, from following a redirect elsewhere.
func stayOnHost(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 5
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(earlier) > maxRedirects {
		return errors.New("it redirects to " + next.URL.Host)
	}
	return nil
}

type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(request)
}
