package git_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/sys/git"
)

// plainGit runs git with no safeguard, and returns what it prints if it succeeds.
func plainGit(t *testing.T, dir string, args ...string) (string, bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	return string(out), err == nil
}

func TestConfigReadsAsGitDoes(t *testing.T) {
	repo, folder := newRepo(t)
	folder.Put("", ".git/config")
	inherited, err := repo.Config()
	must(t, err)
	for _, text := range []string{
		"[a]\nb = c", "[A]B=C", "[a]\nflag", "[a]\nb =", "[a.B]\nc = d", "[a \"B.c\"]\nd = e", `[a "b\"\\\c"] d = e`,
		"\ufeff[a]\r\nb = c\r\n", "# note\n; note\n[a] # note\nb = c ; note", "[a]\nb = \" c # d \" e  f ",
		"[a]\nb = c\\\n[d]\ne = f", "[a]\nb = c # \\\nd = e", `[a] b = \t\n\\\"`, "[a][b] c = d", "[a]\nb = c\nb = d",
		"[a", "[a b]\nc = d", "[a \"b\" ]\nc = d", "[a]\nb = \"c", "[a]\nb = \\q", "[a]\n= c", "[a]\nb c",
	} {
		folder.Put(text, ".git/config")
		listing, valid := plainGit(t, os.Getenv("HOME"), "config", "--file", repo.Dir+"/config", "--list", "-z")
		want := slices.Clone(inherited)
		for entry := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
			key, value, hasValue := strings.Cut(entry, "\n")
			if !hasValue {
				value = "true"
			}
			want = append(want, git.Setting{Key: key, Value: value})
		}
		got, err := repo.Config()
		equal(t, "whether "+text+" parses", err == nil, valid)
		if valid {
			equal(t, text, got, want)
		}
	}
}

func TestConfigFollowsVariablesAndOptionalIncludes(t *testing.T) {
	repo, folder := newRepo(t)
	folder.Put("[alias]\na = global\n[include]\npath = :(optional)more\npath = :(optional)~/missing", "global")
	folder.Put("[alias \"a\"]\ncommand = included", "more")
	folder.Put("[alias \"\"]\nA = as an older git includes", ":(optional)more")
	t.Setenv("GIT_CONFIG_GLOBAL", repo.Top+"/global")
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "ALIAS.a")
	t.Setenv("GIT_CONFIG_VALUE_0", "variable")
	config, err := repo.Config()
	must(t, err)
	equal(t, "the alias", config.Aliases("a"), []string{"global", "included", "as an older git includes", "variable"})
	seen, err := repo.Run(t.Context(), repo.Top, "config", "--global", "--no-includes", "alias.a")
	must(t, err)
	equal(t, "what git sees", seen, "global\n")
}

func TestRemotes(t *testing.T) {
	repo, folder := newRepo(t)
	folder.Put(`[remote "plain"] url = git@example.com:a.git
[remote "token"] url = https://dev:placeholder@example.com/a@b.git
[remote "split"] url = https://example.com/read.git
	pushurl = https://example.com/one.git
	pushurl = short:two.git
[remote "short"] url = short:team/a.git
[remote "pushed"] url = https://mirror.example.com/a.git
[remote "bare"] prune = true
[url "https://example.com/"] insteadOf = short:
[url "https://team.example.com/"] insteadOf = short:team/
[url "ssh://example.com/"] pushInsteadOf = https://mirror.example.com/`, ".git/config")
	equal(t, "the remotes", repo.Remotes(), map[string]string{
		"plain":  "git@example.com:a.git",
		"token":  "https://example.com/a@b.git",
		"split":  "https://example.com/one.git https://example.com/two.git",
		"short":  "https://team.example.com/a.git",
		"pushed": "ssh://example.com/a.git",
	})
}

func TestMayEnable(t *testing.T) {
	config := git.Config{
		{Key: "a.off", Value: "No"}, {Key: "a.off", Value: "0"}, {Key: "a.both", Value: "yes"}, {Key: "a.both", Value: "false"},
	}
	for key, want := range map[string]bool{"a.off": false, "a.both": true, "a.absent": false} {
		equal(t, key, config.MayEnable(key), want)
	}
}
