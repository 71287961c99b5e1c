package loss_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
	"github.com/stile/stile/internal/sys/secret"
)

// halfSearched is a workspace in whose long history no secret has been found yet.
type halfSearched struct{}

func (halfSearched) SecretFiles(context.Context) []string             { return nil }
func (halfSearched) Masker(context.Context, ...string) *secret.Masker { return secret.NewMasker(nil) }
func (halfSearched) PastSecrets(context.Context, time.Duration) (files, values []string, complete bool) {
	return nil, nil, false
}

func TestAFoldersPastMayHoldASecretUntilAllHistoryIsSearched(t *testing.T) {
	p := cleanProject(t, "config/app.yml", "remote/a", "status/a", "grep/a")
	p.sought = halfSearched{}
	for command, want := range map[string]bool{
		"git log -p":                          true,
		"git log -p -- config":                true,
		"git log -p -- config/app.yml":        false,
		"git log -p -- remote":                true,
		"git -C . log -p status":              true,
		"git log -p -S grep":                  true,
		"git -C . grep text":                  false,
		"git -C . status -u":                  false,
		"git -c color.ui=never log -Sprocess": false,
		"git remote show":                     false,
		"git diff":                            false,
	} {
		if got := p.mayPrintSecret(command); got != want {
			t.Errorf("%s may print a secret: %v, want %v", command, got, want)
		}
	}
}

func TestEachQueryThatPrintsAStoredSecretIsKnownTo(t *testing.T) {
	const token = "Stored0123456789"
	p := cleanProject(t, "config/app.yml", "a.txt")
	p.Git("remote", "add", "origin", "https://dev:"+token+"@example.com/a.git")
	p.Put("API_KEY="+token+" ", "config/.env")
	p.Put("API_KEY="+token, "old/.env")
	p.Put("more", "a.txt")
	p.commit("Add settings")
	p.Git("rm", "config/.env", "old/.env")
	p.commit("Remove settings")
	var err error
	p.sought, err = session.Peek(p.system, "one", p.top)
	must(t, err)
	for _, query := range []string{
		"log -p -- config", "log -c", "log -wp", "log -U1", "log --cc", "log --binary", "log --check", "log --patch-with-stat",
		"log -c -- config/.env", "log -L1,1:config/.env HEAD~", "show HEAD -- config", "show --stat -u", "diff HEAD~ config", "diff-tree -p HEAD",
		"annotate config/.env HEAD~", "merge-tree HEAD HEAD HEAD~", "grep API HEAD~", "-C . log -p -G grep -G API",
		"log -p a.txt config", "log -p -- a.txt old", "log -p -- a.txt :(top)config", "log -p -- a.txt c*g/.e*", "log -p --full-diff a.txt", "show HEAD:a.txt HEAD",
		"format-patch --stat --stdout -2", "diff HEAD~ -- --stat config", "diff HEAD~ --src-prefix --stat",
		"remote show -n origin", "remote -v", "-C . remote get-url origin", "config --list", "ls-remote --get-url", "var -l",
	} {
		if output, err := scratchOf(t, p).output(p.top, strings.Fields(query)...); !strings.Contains(output, token) {
			t.Errorf("git %s does not print it, so it proves nothing: %v", query, err)
		}
		if !p.mayPrintSecret("git '" + strings.ReplaceAll(query, " ", "' '") + "'") {
			t.Errorf("git %s is taken to print no secret", query)
		}
	}
	for _, command := range []string{
		"git show HEAD~:a.txt", "git log -p -3 main -- a.txt ':!docs'", "git log --stat", "git diff",
		"git show --stat=90 HEAD", "git diff --name-only HEAD~", "git stash show --stat", "git grep --name-only API HEAD~",
	} {
		if p.mayPrintSecret(command) {
			t.Errorf("%s is taken to print a secret", command)
		}
	}
}

func (p project) mayPrintSecret(command string) bool {
	return slices.ContainsFunc(p.assess(p.tb.Context(), p.top, command), func(e effect.Effect) bool { return e.Secrets != nil })
}
