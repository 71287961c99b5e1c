package main

import (
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// point sets $POINT to the id of the newest undo point.
func point(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("stile", "undo"))
	ts.Setenv("POINT", strings.Fields(ts.ReadFile("stdout"))[0])
}
