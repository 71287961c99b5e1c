package main

import (
	"fmt"
	"net/http"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stile/stile/internal/testkit/judgetest"
)

// scriptT lets a server live as long as a transcript.
type scriptT struct{ *testscript.TestScript }

func (s scriptT) Errorf(format string, values ...any) { panic(fmt.Sprintf(format, values...)) }
func (s scriptT) Cleanup(stop func())                 { s.Defer(stop) }

// judges NAME REPLY starts a server at $NAME, whose every reply is a verdict, "down" or "prose".
func judges(ts *testscript.TestScript, _ bool, args []string) {
	reply := judgetest.Verdict(args[1])
	switch args[1] {
	case "down":
		reply = judgetest.Status(http.StatusNotFound, `{"error":"no such model"}`)
	case "prose":
		reply = judgetest.Prose
	}
	ts.Setenv(args[0], judgetest.Start(scriptT{ts}, reply).URL)
}
