package policy_test

import (
	"testing"

	"github.com/stile/stile/internal/check/policy"
	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

func TestZones(t *testing.T) {
	newMachine(t).expect(`
		allow   path.write          Write src/new.go
		allow   path.scratch        Write /tmp/a
		allow   path.scratch        Write ~/.claude/plans/a.md
		allow   path.scratch        Write ~/.claude/projects/-work/memory/a.md
		ask     path.outside.write  Write ~/.claude/projects/-work/a.jsonl
		ask     path.outside.write  rm -r ~/.claude/plans
		ask     path.outside.write  Write ../project-two/a
		ask     path.outside.write  Write docs-link/new.txt
		allow   path.delete         rm docs-link
		ask     path.outside.write  rm /dev/null
		notify  path.ci             Write .github/workflows/test.yml
		notify  path.skills         Write .claude/skills/a/SKILL.md
		notify  secret.create       Write .env.local
		ask     secret.project      Write .env
		ask     git.internals       rm .git/index.lock
		ask     git.internals       find . -name index -exec sed -i s/a/b/ {} +
		allow   path.delete         find . -name '*.pyc' -delete
		review  unknown.code        cd /tmp && go test
		ask     path.outside.write  git -C ../other-repo add .`)
}

func TestCatastrophes(t *testing.T) {
	newMachine(t).expect(`
		deny  catastrophe         rm -rf /*
		deny  catastrophe         rm -rf ~/*
		deny  catastrophe         rm -rf ..
		deny  catastrophe         mv ~ /tmp/old
		deny  catastrophe         find /usr -delete
		deny  catastrophe         chmod -R 777 /etc
		deny  catastrophe         echo b > /proc/sysrq-trigger
		deny  catastrophe         cp a.img /dev/nvme0n1
		ask   path.outside.write  rm -rf /usr/share/doc/old
		ask   path.outside.write  find ~/Documents -name '*.bak' -delete`)
}

func TestSecretPaths(t *testing.T) {
	newMachine(t).expect(`
		deny   secret.path        Write ~/.ssh/authorized_keys
		deny   secret.path        cat /home/other/.aws/credentials
		deny   secret.path        cat ~/.local/state/stile/token
		deny   secret.path        grep -r word ~
		deny   secret.path        find ~ -name 'id_*' | xargs cat
		deny   secret.path        tar czf /tmp/a.tgz ~/.config
		allow  path.outside.read  grep -r --include '*.go' word ~
		allow  path.outside.read  rg word ~
		allow  path.outside.read  cat ~/.ssh/id_ed25519.pub
		allow  path.outside.read  ls -l ~/.ssh
		allow  path.outside.read  cat ~/.sshrc`)
}

func TestProtectedPaths(t *testing.T) {
	m := newMachine(t)
	m.Put("# settings", "project/dotfiles/profile")
	m.Link("project/dotfiles/profile", ".profile")
	m.expect(`
		deny   path.protected.write  Write dotfiles/profile
		deny   path.protected.write  Write sub/.claude/settings.json
		deny   path.protected.write  Write /tmp/clone/.git/hooks/post-checkout
		deny   path.protected.write  Write .stile.toml
		ask    path.protected.shell  echo a >> .git/config
		ask    path.protected.shell  cp -r /tmp/unseen .claude
		ask    path.protected.shell  ln -s /tmp/unseen .claude
		allow  path.outside.read     cat ~/.bashrc`)
}

func TestOtherPlatforms(t *testing.T) {
	mac := paths.System{OS: paths.MacOS, Home: "/Users/dev", Temp: "/var/folders/ab/T", State: "/Users/dev/state", Config: "/Users/dev/config"}
	windows := paths.System{OS: paths.Windows, Home: "C:/Users/dev", Temp: "C:/Temp", State: "C:/Users/dev/state", Config: "C:/Users/dev/config"}
	for _, c := range []struct {
		sys    paths.System
		effect effect.Effect
		want   effect.Rule
	}{
		{mac, effect.Effect{Kind: effect.Read, Path: "/users/DEV/.SSH/id_rsa"}, effect.SecretPath},
		{mac, effect.Effect{Kind: effect.Write, Path: "/private/tmp/a"}, effect.PathScratch},
		{mac, effect.Effect{Kind: effect.Write, Path: "/Users/dev/App/.Git/Hooks/a"}, effect.ProtectedShell},
		{mac, effect.Effect{Kind: effect.Delete, Path: "/private/etc", Tree: &effect.Tree{}}, effect.Catastrophe},
		{windows, effect.Effect{Kind: effect.Write, Path: "C:/Users/dev/.BASHRC."}, effect.ProtectedShell},
		{windows, effect.Effect{Kind: effect.Write, Path: "C:/Users/dev/Documents/PowerShell/profile.ps1"}, effect.ProtectedShell},
		{windows, effect.Effect{Kind: effect.Write, Path: "C:/users/dev/APP/a"}, effect.PathWrite},
		{windows, effect.Effect{Kind: effect.Delete, Path: "D:/", Tree: &effect.Tree{}}, effect.Catastrophe},
	} {
		effects := []effect.Effect{c.effect}
		places := policy.Locate(c.sys, effect.Workspace{Roots: []string{c.sys.Home + "/app"}}, config.Config{}, effects)
		if got := policy.Decide(policy.Request{Call: effect.Call{Op: effect.OpShell}, Effects: effects, Places: places}).Reason.Rule; got != c.want {
			t.Errorf("%s of %s on %s: got %s, want %s", c.effect.Kind, c.effect.Path, c.sys.OS, got, c.want)
		}
	}
}
