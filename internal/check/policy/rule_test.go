package policy_test

import (
	"strings"
	"testing"
)

func TestPathRules(t *testing.T) {
	m := newMachine(t)
	m.configure(`[paths]
allow = ["~", "~/.aws/config", "~/.zshrc", "~/other/open", "~/Pictures", "~/project/.env"]
secret = ["~/Downloads/a.txt"]
protected = ["~/project/docs"]
[[paths.deny]]
paths = ["~/other", "~/Pictures"]
reason = "The data has moved."`)
	m.Link("/etc", "Documents/way-out")
	m.expect(`
		allow  user.path.allow       Write ~/Documents/b.txt
		ask    path.outside.write    Write ~/Documents/way-out/a
		deny   secret.path           Read ~/.aws/credentials
		allow  user.path.allow       Read ~/.aws/config
		allow  user.path.allow       Write ~/.zshrc
		deny   path.protected.write  Write ~/.bashrc
		deny   user.path.deny        ls ~/other
		allow  user.path.allow       Read ~/other/open/a
		deny   user.path.deny        Read ~/Pictures/a.txt
		deny   secret.path           grep -r word ~/Downloads
		ask    path.protected.shell  touch docs/a
		allow  user.path.allow       Read .env
		ask    secret.project        Read .dev.vars
		ask    loss.bulk             rm -r notes
		deny   catastrophe           rm -rf ~`)
	if reason := m.decide("cat ~/other/a.txt").Reason; !strings.Contains(reason, "The data has moved.") {
		t.Errorf("the user's reason is missing from: %s", reason)
	}
}

func TestCommandRules(t *testing.T) {
	m := newMachine(t)
	m.configure(`rule = [
	{command = "pip install *", action = "deny"},
	{command = "frobnicate *", action = "allow"},
	{command = "frobnicate --all *", action = "ask"},
	{command = "timeout *", action = "allow"},
	{command = "nice twiddle *", action = "allow"},
	{command = "bash -c *", action = "allow"},
	{command = "npm run tidy", action = "allow"},
	{command = "cp *", action = "allow"},
]`)
	m.expect(`
		deny    user.rule             cd src && x=install && /usr/bin/pip $x flask
		deny    user.rule             env A=1 pip install
		deny    user.rule             /tmp/venv/bin/pip install flask
		allow   run.known             echo pip install flask
		allow   user.rule             frobnicate
		ask     user.rule             frobnicate --all
		review  unknown.code          /tmp/frobnicate a
		ask     path.outside.write    frobnicate > ../a
		review  unknown.code          frobnicate; twiddle
		review  unknown.code          timeout 5 twiddle
		allow   user.rule             nice twiddle a
		ask     path.outside.write    bash -c 'echo > ../a'
		allow   user.rule             npm run tidy
		allow   user.rule             cp README.md ../a
		ask     path.protected.shell  cp README.md ~/.bashrc
		deny    secret.path           cp ~/.ssh/id_rsa a`)
}

func TestTextAndToolRules(t *testing.T) {
	m := newMachine(t)
	m.configure(`rule = [
	{text = "git  log", action = "ask"},
	{text = "| wc", action = "deny"},
	{text = "twiddle", action = "notify"},
	{regex = '^head -n \d+', action = "review"},
	{tool = "mcp__notes__get_*", action = "allow"},
]`)
	m.expect(`
		ask     user.rule     ls && git log -1
		ask     user.rule     g""it log
		allow   run.known     echo legit logs
		deny    user.rule     ls | wc -l
		review  unknown.code  twiddle
		review  user.rule     cd src; head -n 3 main.go
		allow   user.rule     mcp__notes__get_page
		review  unknown.tool  mcp__notes__delete`)
}
