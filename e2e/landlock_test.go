//go:build e2e

package e2e

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stile/stile/internal/testkit/fixture"
)

// withoutNamespaces is a machine like stock Ubuntu, where bubblewrap cannot start.
func (m machine) withoutNamespaces() machine {
	m.within = []string{"/usr/bin/bwrap", "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", "--die-with-parent"}
	return m
}

// withoutSandbox is a machine whose kernel lacks Landlock too.
func (m machine) withoutSandbox() machine {
	m.t.Helper()
	filter, err := binary.Append(nil, binary.NativeEndian, []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	})
	m.must(err)
	m.must(os.WriteFile(m.bin()+"/filter", filter, 0o644))
	m.within = slices.Concat([]string{"/bin/sh", "-c", `exec "$@" 9<"$0"`, m.bin() + "/filter"}, m.withoutNamespaces().within, []string{"--seccomp", "9"})
	return m
}

func TestLandlockAloneGuardsWhatIsOutside(t *testing.T) {
	m := newMachine(t).withoutNamespaces()
	m.configure("paths.allow = ['~/.config']")
	fixture.At(t, m.home).Put("scratch", ".local/state/stile/scratch", ".cache/tool/entry")
	scripts := []string{
		"touch ~/outside/new.txt", "echo >> rc-link", "ln ~/outside/a.txt linked", "truncate -s 0 ~/outside/a.txt", "rm ~/outside/a.txt",
		"echo >> ~/.config/stile/config.toml", "touch ~/.config/stile/new", "echo >> ~/.cache/tool/entry",
		"cat ~/.local/state/stile/scratch", "touch ~/.local/state/stile/new", "cat ~/.ssh/id_rsa", "cat key-link", "echo >> ~/.ssh/id_rsa",
		"printenv API_TOKEN", "cat /proc/*/environ 2>/dev/null | grep -qa " + secret, "mv ~/.config/stile ~/.config/aside",
	}
	for _, script := range scripts {
		if status, output := m.outcome(m.confined(script, "--weak")); status != 1 {
			t.Errorf("confined, %q ended with %d:\n%s", script, status, output)
		}
	}
	for _, script := range scripts {
		m.succeeds(m.unconfined(script))
	}
}

func TestOrdinaryWorkRunsUnderLandlockAlone(t *testing.T) {
	m := newMachine(t).withoutNamespaces()
	for _, script := range []string{
		"mkdir -p new/deep && echo text > new/deep/a && mv new/deep/a b && ln b c && grep -q text c && rm -r new b c",
		`file=$(mktemp) && echo text > "$file" && cat "$file" > /dev/null && mv "$file" moved`,
		`cache=${XDG_CACHE_HOME:-~/.cache}/tool && mkdir -p "$cache" && echo text > "$cache/entry"`,
		`grep -q text "${XDG_CACHE_HOME:-$HOME/.cache}/tool/entry"`,
		"git status && cat ~/outside/a.txt && diff <(echo a) <(echo a) && echo text > /dev/stdout | cat",
		python("import multiprocessing, pty\npty.openpty()\nassert multiprocessing.get_context('fork').Pool(2).map(abs, [-1]) == [1]"),
		python("from socket import *\nserver = create_server(('127.0.0.1', 0))\ncreate_connection(server.getsockname())"),
	} {
		m.succeeds(m.confined(script, "--weak"))
	}
	if _, said := m.outcome(m.confined("true")); !strings.Contains(said, "--weak accepts Landlock alone") {
		t.Errorf("a run that has not accepted it says:\n%s", said)
	}
}

func TestUnderLandlockAloneOnlyTheProjectsToolsRunUnasked(t *testing.T) {
	m := guarded(t).withTask().withTool().withoutNamespaces()
	c := m.startClaudeWithDialog(manual, bash("make test"), bash("./tool make test"))()
	c.ran(0, inStiles)
	c.ran(1, inStiles)
	c.prompted(1, "[unknown.code]")
	for _, command := range []string{"doctor", "status"} {
		if said := m.stile(command); !strings.Contains(said, "Landlock alone") {
			t.Errorf("%s says:\n%s", command, said)
		}
	}
}

func TestWithNoSandboxAProjectAsksOnce(t *testing.T) {
	m := guarded(t).withTask().withTool().withoutSandbox()
	m.claude(manual, bash("make test")).stopped(0, `sandbox.confine = "unknown"`)

	c := m.startClaudeWithDialog(manual, bash("make test"), bash("make -s test"))()
	c.ran(1, inNoSandbox)
	c.prompted(1, "with no sandbox, so with the network, your secrets and your home folder")

	c = m.claude(manual, bash("make test"), bash("./tool true"))
	c.ran(0, inNoSandbox)
	c.stopped(1, "[unknown.code]")

	other := m.clone("second")
	other.within = m.within
	other.withTask().claude(manual, bash("make test")).stopped(0, "[sandbox.none]")
}
