package loss_test

import (
	"testing"

	"github.com/stile/stile/internal/check/loss"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/state/session"
)

const (
	feature = string(effect.GitPushBranch)
	other   = string(effect.GitPushOther)
	forced  = string(effect.GitPushForce)
)

func TestPushes(t *testing.T) {
	p := busyProject(t)
	p.Git("tag", "shipped")
	p.Git("symbolic-ref", "refs/heads/alias", "refs/heads/main")
	p.expect(map[string]string{
		"git push":                          feature,
		"git push -u origin HEAD":           feature,
		"git push origin spike fix/release": feature,
		"git push origin main:topic":        feature,
		"git switch -c topic && git push":   feature,
		"git push origin main":              other,
		"git push origin spike main":        other,
		"git push origin HEAD:heads/main":   other,
		"git push origin release/2":         other,
		"git push origin v1.2":              other,
		"git push origin shipped":           other,
		"git push origin alias":             other,
		"git push origin x/\"$NAME\"":       other,
		"git push elsewhere feature":        other,
		"git switch main && git push":       other,
		"git switch - && git push":          other,
		"git branch -m master && git push":  other,
		"git push origin +feature":          forced,
	})
	p.Git("update-ref", "refs/remotes/origin/feature", "HEAD")
	p.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/feature")
	p.expect(map[string]string{"git push": other})
}

func TestConfigurationSteersAPush(t *testing.T) {
	p := busyProject(t)
	p.Git("config", "branch.feature.merge", "refs/heads/main")
	for _, c := range []struct{ key, value, want string }{
		{"push.default", "current", feature},
		{"push.default", "upstream", other},
		{"push.default", "matching", other},
		{"push.followTags", "true", other},
		{"push.recurseSubmodules", "on-demand", other},
		{"remote.pushDefault", "elsewhere", other},
		{"remote.origin.push", "HEAD:main", other},
		{"remote.origin.push", "+HEAD", forced},
		{"remote.origin.mirror", "true", forced},
	} {
		p.Git("config", c.key, c.value)
		if got := p.weigh(p.top, "git push"); got != c.want {
			t.Errorf("with %s=%s: got %s, want %s", c.key, c.value, got, c.want)
		}
		p.Git("config", "--unset", c.key)
	}
}

func TestPushGoesOnlyToThePinnedAddress(t *testing.T) {
	p := busyProject(t)
	env := loss.Env{System: p.system, Workspace: session.Discover(p.system, p.top)}
	for _, want := range []effect.Rule{effect.GitPushBranch, effect.GitPushOther} {
		push := []effect.Effect{{Rule: effect.GitPushOther, Path: p.top, Git: &effect.Git{Act: effect.GitPush}}}
		loss.Assess(t.Context(), push, env)
		if push[0].Rule != want {
			t.Errorf("got %s, want %s", push[0].Rule, want)
		}
		p.Git("config", "url.https://other.example.com/.insteadOf", "https://git.example.com/")
	}
}
