package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/stile/stile/internal/testkit/fixture"
	"github.com/stile/stile/internal/tool/clone"
)

func TestTheShellIsOfferedValues(t *testing.T) {
	sys := fixture.Home(t)
	t.Chdir(sys.Home + "/project")
	project, err := clone.Open(t.Context(), sys, sys.Home+"/project")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := project.New(t.Context(), "login", &clone.Progress{}); err != nil {
		t.Fatal(err)
	}

	// The last line of a reply tells the shell what else to offer.
	const files, nothing, folders = ":0", ":4", ":16"
	const agents = "claude codex copilot cursor gemini opencode pi " + nothing
	for typed, want := range map[string]string{
		"install ":                      agents,
		"uninstall ":                    agents,
		"log --host ":                   agents,
		"install claude ":               nothing,
		"mode ":                         "normal read-only plan voice bypass " + nothing,
		"approvals approve --remember ": "session project global " + nothing,
		"allow remote ":                 "pull-requests ci rewrite read-only containers site " + nothing,
		"allow revoke path ":            folders,
		"approvals approve --grant ":    "session project " + nothing,
		"workspace rm ":                 "login " + nothing,
		"workspace rm --cwd ~/other ":   nothing,
		"workspace link login ":         "login original " + nothing,
		"workspace new ":                nothing,
		"doctor ":                       nothing,
		"doctor --cwd ":                 folders,
		"plan submit ":                  files,
		"undo restore k3v7 a.txt ":      files,
	} {
		var reply strings.Builder
		root := rootCommand()
		root.SetOut(&reply)
		root.SetErr(io.Discard)
		root.SetArgs(strings.Split(cobra.ShellCompNoDescRequestCmd+" "+typed, " "))
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(reply.String()), " "); got != want {
			t.Errorf("after %q come %q, want %q", typed, got, want)
		}
	}
}
