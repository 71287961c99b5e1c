package config

import (
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/effect"
)

func TestChoicesLieOverTheFiles(t *testing.T) {
	m := newMachine(t)
	want := m.user(ownJudge).Judges
	m.project("judge.llm.verdicts = 'allow-deny'")
	c := Choices{"judge.mode": "quick-then-llm", "judge.llm.api": "host", "judge.llm.model": "", "judge.llm.verdicts": "allow-defer", "judge.quick.timeout": "9"}.Load(m.sys, m.ws)
	want.Mode, want.Quick.Timeout = QuickThenLLM, 9*time.Second
	want.LLM.API, want.LLM.Model, want.LLM.Verdicts, want.LLM.Timeout = Host, "", AllowDefer, hostTimeout
	equal(t, c.JudgesInForce(), want)
	equal(t, c.Ignored, nil)
	equal(t, c.Withheld(), []string{"set judge.llm.verdicts"})
}

func TestChoicesDoNotLoosenAProject(t *testing.T) {
	m := newMachine(t)
	m.project("paths.outside_write = 'ask'\n[judge]\nmode = 'off'\nllm = {on_error = 'deny', verdicts = 'allow-deny', model = 'a'}")
	choices := Choices{Outside: OutsideAllow, "judge.mode": "llm", "judge.llm.on_error": "defer", "judge.llm.verdicts": "allow-defer", "judge.llm.model": "b"}
	equal(t, choices.Load(m.sys, m.ws).JudgesInForce().Mode, JudgeOff)
	want := m.trust().Judges
	want.LLM.Model = "b"
	c := choices.Load(m.sys, m.ws)
	equal(t, c.JudgesInForce(), want)
	equal(t, c.InForce(effect.OutsideWrite), effect.Ask)
	equal(t, len(c.Ignored), 4)
}

func TestABadChoiceIsNamedAndBreaksTheConfiguration(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct{ key, value, want string }{
		{"outside", "ask", "use one of prompt, deny, allow"},
		{"judge.mode", "auto", "use one of off, llm"},
		{"judge.mode", "", "cannot be"},
		{"judge.llm.timeout", "0", "cannot be"},
		{"judge.llm.timeout", "3600", "at most 4m"},
		{"judge.quick.api", "openai", "use one of systemone, host"},
		{"judge.llm.base_url", "http://a.invalid", "cannot be set for a session"},
		{"preset", "jail", "cannot be set for a session"},
	} {
		choices := Choices{c.key: c.value}
		if err := choices.Check(); err == nil || !strings.Contains(err.Error(), c.want) || choices.Load(m.sys, m.ws).Broken == "" {
			t.Errorf("%s = %s: got %v", c.key, c.value, err)
		}
	}
}

func TestAHostsModelNeedsNoServerAndGetsLonger(t *testing.T) {
	m := newMachine(t)
	_, err := SetJudges(m.sys, JudgeChange{"llm.api", "host"}, JudgeChange{"mode", "llm"})
	equal(t, err, nil)
	equal(t, Load(m.sys, m.ws).Judges.LLM.Timeout, hostTimeout)
	equal(t, m.user("[judge.llm]\ntimeout = '5s'\napi = 'host'").Judges.LLM.Timeout, 5*time.Second)
}
