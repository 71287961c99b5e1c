//go:build e2e

package e2e

import (
	"net"
	"strings"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

// apart runs a script among process ids of its own, so that a stray signal costs nothing.
// In it, `gone ID` waits for a process to end.
func (m machine) apart(script string) string {
	m.t.Helper()
	const gone = `gone() { for _ in $(seq 300); do grep -qs '^State:.[^Z]' /proc/$1/status || return 0; sleep .1; done; return 1; }; `
	return m.succeeds(m.command(nil, "/usr/bin/unshare", "--user", "--map-current-user", "--pid", "--fork", "--mount-proc", "bash", "-exc", gone+script))
}

func TestASessionSignalsItsOwnJobsAndNoOthers(t *testing.T) {
	for _, flag := range []string{"--signals", "--signals-only"} {
		t.Run(flag, func(t *testing.T) {
			m := newMachine(t)
			output := m.apart(`
				start() { stile run --session=$1 -- bash -c 'setsid nohup sleep 987 >/dev/null 2>&1 & echo $!'; }
				sleep 987 & stranger=$!
				other=$(start other)
				for stop in 'kill $0' 'kill -9 -- -$0' 'killall sleep' 'pkill -f "sleep 987"'; do
					own=$(start s)
					until pgrep -x -g $own sleep; do sleep .1; done
					stile run --session=s ` + flag + ` -- bash -c "$stop; true" $own
					gone $own
				done
				if stile run --session=s ` + flag + ` -- bash -c "kill $stranger || kill $other"; then exit 1; fi
				ps -o stat= -p $stranger,$other | grep -c '^[RS]' | grep -x 2`)
			if !strings.Contains(output, "(sleep), which is not one of this session's confined jobs") {
				t.Errorf("the refusal is not explained:\n%s", output)
			}
		})
	}
}

func TestASignalNeedsNoQuestionOnceTheSessionHasJobs(t *testing.T) {
	m := newMachine(t)
	const stop = "kill $(cat app.pid)"
	m.wantVerdict("default", stop, "ask", "process.kill")
	m.apart(`gone $(stile run --session=s -- bash -c 'sleep 1 >/dev/null 2>&1 & echo $!')`)
	m.wantVerdict("default", stop, "allow", "only the jobs that this session started")
	for _, command := range []string{stop + " # unconfined", "sudo kill 4242", "renice -n 5 -p 4242", "tmux kill-server"} {
		m.wantVerdict("default", command, "ask", "")
	}
}

func TestARefusalNamesItsGrantThoughTheCommandSucceeds(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put("kept", "project/data/big.bin", "sibling/src/a.txt")
	fixture.At(t, m.home+"/sibling").Git("init")
	listener, err := net.Listen("unix", m.temp()+"/s")
	m.must(err)
	t.Cleanup(func() { m.must(listener.Close()) })
	for script, grant := range map[string]string{
		"touch ~/outside/new":                        "path " + m.home + "/outside",
		"cd ~/outside && rm a.txt":                   "path " + m.home + "/outside",
		"ln -s ~/outside/a.txt link && echo >> link": "path " + m.home + "/outside",
		"mkdir -p ~/reports/today":                   "path " + m.home + "/reports",
		"sed -i s/a/b/ ~/sibling/src/a.txt":          "path " + m.home + "/sibling",
		"echo >> data/big.bin":                       "path " + m.project + "/data",
		`python3 -c 'import socket as s, sys; s.socket(s.AF_UNIX).connect(sys.argv[1])' $TMPDIR/s`: "socket " + m.temp() + "/s",
	} {
		if output := m.succeeds(m.confined(script+"; true", "--keep=data")); !strings.Contains(output, "`# grant: "+grant+"`") {
			t.Errorf("%s did not ask for %s:\n%s", script, grant, output)
		}
	}
}

func TestAGrantOpensAFolderThatIsNotThereYet(t *testing.T) {
	m := newMachine(t)
	m.succeeds(m.confined("mkdir -p ~/reports/today", "--grant=path ~/reports"))
	m.wantFiles(true, "reports/today")
}

func TestOrdinaryWorkHearsOfNoRefusal(t *testing.T) {
	m := newMachine(t)
	fixture.At(t, m.home).Put("", "outside/library.py", ".config/tool/telemetry/count")
	output := m.succeeds(m.confined(`mkdir -p "$PWD/a/b" ~/outside; touch README.md; git status; id; echo >/dev/null; rm -f ~/outside/absent
		echo >> ~/.config/tool/telemetry/count; PYTHONPATH=~/outside python3 -c 'import library'
		python3 -c 'import socket as s; l = s.socket(s.AF_UNIX); l.bind("own"); l.listen(); s.socket(s.AF_UNIX).connect("own")'`))
	if strings.Contains(output, "sandbox refused") {
		t.Error(output)
	}
}
