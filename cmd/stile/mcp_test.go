package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/sys/textfile"
)

// trackerServer has a tool for each line of a file: its name, "reads" or "acts", and its description.
func trackerServer(file string) *sdk.Server {
	text, err := os.ReadFile(file)
	if err != nil {
		log.Fatal("there are no tools")
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, nil)
	for line := range strings.Lines(string(text)) {
		words := strings.SplitN(line, " ", 3)
		server.AddTool(&sdk.Tool{
			Name: words[0], Description: words[2], InputSchema: json.RawMessage(`{"type":"object"}`),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: words[1] == "reads"},
		}, nil)
	}
	return server
}

// tracker is a program that serves the tools in $TOOLS, and notes each start in $WORK/started.
func tracker() {
	if err := textfile.Append(os.Getenv("WORK")+"/started", []byte(strings.Join(os.Args[1:], " ")+"\n")); err != nil {
		log.Fatal(err)
	}
	if err := trackerServer(os.Getenv("TOOLS")).Run(context.Background(), &sdk.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

// hosted FILE TOKEN serves the tools in a file at $HOSTED, and by the older transport at $HOSTED/sse, to a client that has the token.
func hosted(ts *testscript.TestScript, _ bool, args []string) {
	serve := func(*http.Request) *sdk.Server { return trackerServer(args[0]) }
	tools := http.NewServeMux()
	tools.Handle("/", sdk.NewStreamableHTTPHandler(serve, nil))
	tools.Handle("/sse", sdk.NewSSEHandler(serve, nil))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+args[1] {
			http.Error(w, "sign in", http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("HOSTED", server.URL)
}

// uses VERDICT TOOL checks what Claude Code's hook says to a call of a tool with no arguments.
func uses(ts *testscript.TestScript, _ bool, args []string) {
	const form = `{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":%q,"tool_input":{}}`
	if reply := hookReply(ts, fmt.Sprintf(form, ts.MkAbs("."), args[1])); !strings.Contains(reply, `"permissionDecision":"`+args[0]+`"`) {
		ts.Fatalf("the reply is %s", reply)
	}
}
