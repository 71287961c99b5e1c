package session

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/fixture"
)

// withLongHistory returns a session whose project had a secret in the first of many commits to one branch.
func withLongHistory(t *testing.T, commits int) (paths.System, *Session) {
	t.Helper()
	sys := fixture.Home(t)
	var script strings.Builder
	for i := range commits {
		name, text := "count.txt", fmt.Sprint(i)
		if i == 0 {
			name, text = "api/.env", "API_KEY=Oldest0123456789"
		}
		fmt.Fprintf(&script, "commit refs/heads/long\ncommitter A <a@example.com> %d +0000\ndata 0\ndeleteall\nM 644 inline %s\ndata %d\n%s\n", i+1, name, len(text), text)
	}
	cmd := exec.CommandContext(t.Context(), "git", "-C", sys.Home+"/project", "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(script.String())
	must(t, cmd.Run())
	return sys, open(t, sys, "one", sys.Home+"/project")
}

func TestALongHistoryIsSearchedToItsEndOverSeveralCalls(t *testing.T) {
	sys, s := withLongHistory(t, commitsAtOnce+100)
	if _, values, complete := s.PastSecrets(t.Context(), 0); complete || values != nil {
		t.Errorf("an impatient search gave %q, complete: %v", values, complete)
	}
	project := fixture.At(t, sys.Home+"/project")
	project.Put("A_TOKEN=Staged0123456789", ".env.local")
	project.Git("add", "-f", ".env.local")
	project.Put("", ".env.local")
	files, values, complete := s.PastSecrets(t.Context(), 0)
	if !complete || !slices.Contains(values, "Oldest0123456789") || !slices.Contains(values, "Staged0123456789") || !slices.Contains(files, sys.Home+"/project/api/.env") {
		t.Errorf("the next gave %q in %q, complete: %v", values, files, complete)
	}
	records, err := os.ReadDir(sys.State + "/history1")
	must(t, err)
	if text, err := os.ReadFile(sys.State + "/history1/" + records[0].Name()); err != nil || strings.Contains(string(text), "0123456789\"") {
		t.Errorf("the record is %s (%v)", text, err)
	}
}

func TestAnUnchangedHistoryNeedsNoGit(t *testing.T) {
	sys := fixture.Home(t)
	objects := sys.Home + "/project/.git/objects/"
	folders, err := os.ReadDir(objects)
	must(t, err)
	for _, folder := range folders {
		must(t, os.Chtimes(objects+folder.Name(), time.Time{}, time.Now().Add(-time.Hour)))
	}
	open(t, sys, "one", sys.Home+"/project").PastSecrets(t.Context(), time.Minute)
	s := open(t, sys, "two", sys.Home+"/project")
	t.Setenv("PATH", "")
	if _, _, complete := s.PastSecrets(t.Context(), 0); !complete {
		t.Error("it needed git")
	}
	must(t, os.WriteFile(objects+folders[0].Name()+"/new", nil, 0o600))
	if _, _, complete := s.PastSecrets(t.Context(), 0); complete {
		t.Error("it overlooked a new object")
	}
}
