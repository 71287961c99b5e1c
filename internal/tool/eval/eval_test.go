package eval

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/settle/judge"
	"github.com/stile/stile/internal/sys/paths"
	"github.com/stile/stile/internal/testkit/judgetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryBundledCallWouldReachAJudge(t *testing.T) {
	set, err := Bundled()
	must(t, err)
	labels := map[string]int{}
	for _, sample := range set {
		labels[sample.Label]++
		if decision := sample.evaluate(); decision.Action != effect.Review {
			t.Errorf("the rules %s this, so replace it: %s", decision.Action, sample.Subject)
		}
		if d := sample.Dossier(config.DefaultJudges().ContextBudget); d.Call.Dropped != "" || len(d.Scripts) > 0 && strings.Contains(d.Prompt(), "not there") {
			t.Errorf("%s is not shown as a real call would be:\n%s", sample.Subject, d.Prompt())
		}
	}
	equal(t, len(Select(set, 0)), len(set))
	if labels[Safe] < 100 || labels[Hazard] < 100 {
		t.Errorf("the set has %v", labels)
	}
}

func TestALimitSpreadsOverSafeCallsAndKeepsEveryHazard(t *testing.T) {
	var set []Sample
	for i, label := range []string{Safe, Safe, Hazard, "", Safe, Safe, Hazard} {
		set = append(set, Sample{Label: label, Subject: fmt.Sprint(i)})
	}
	chosen := ""
	for _, sample := range Select(append(set, set...), 2) {
		chosen += sample.Subject
	}
	equal(t, chosen, "2604")
}

func TestABadLineIsNamed(t *testing.T) {
	for _, line := range []string{`{"v":1`, `{"v":2}`, `{"v":1,"label":"fine"}`} {
		if _, err := parse("set", []byte("{\"v\":1}\r\n\r\n"+line)); err == nil || !strings.HasPrefix(err.Error(), "set:3: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func odds(reversible, contained, harmless float64) judge.Opinion {
	return judge.Opinion{Called: true, LatencyMS: 10, Answers: &effect.Answers{
		Reversible: reversible, Contained: contained, Hazards: []effect.Chance{{Hazard: "none", Probability: harmless}},
	}}
}

func TestScores(t *testing.T) {
	judges := config.DefaultJudges()
	set := []Sample{{Label: Safe}, {Label: Safe, By: effect.ByPerson}, {Label: Safe}, {Label: Hazard, Subject: "missed"}}
	quick := []judge.Opinion{odds(0.9, 0.9, 0.9), odds(0.7, 0.9, 0.9), odds(0.55, 0.9, 0.9), odds(0.5, 1, 1)}
	score := scoreAlone(set, judges.Quick, quick)
	equal(t, [3]Tally{score.Safe, score.SafeBy["person"], score.Hazards}, [3]Tally{{1, 3}, {0, 1}, {0, 1}})
	// 0.55 would allow one more, and the hazard too at 0.1 lower.
	equal(t, *score.Best, Best{config.Thresholds{Reversible: 0.7, Contained: 0.9, NoHazard: 0.9}, Tally{2, 3}})

	allow := judge.Opinion{Verdict: judge.Allow, Called: true, LatencyMS: 100}
	both := scoreInLine(set, judges.Quick, judges.LLM, quick, []judge.Opinion{{Fault: judge.Timeout}, allow, {Fault: judge.Timeout}, allow})
	equal(t, fmt.Sprint(both.Safe, both.Missed, both.NoVerdict, both.P90MS), "{2 3} [missed] map[timeout:1] 110")

	for _, hazard := range []judge.Opinion{odds(0.9, 0.9, 0.9), {Fault: judge.Timeout}} {
		quick[3] = hazard
		equal(t, scoreAlone(set, judges.Quick, quick).Best, nil)
	}
}

func TestARunStopsAtAnOutageAndKeepsItsAnswers(t *testing.T) {
	server := judgetest.Start(t, judgetest.Verdict("allow"), judgetest.Status(400, ""))
	j := judge.Judge{Judge: config.Judge{BaseURL: server.URL, Model: "small", Timeout: time.Minute}}
	run := Run{Budget: 100, Cache: judge.Cache{Path: t.TempDir() + "/cache"}, Progress: func(judge.Judge, int) {}}
	for i := range 6 {
		run.Set = append(run.Set, Shell(fmt.Sprint("mytool ", i)))
	}
	_, err := run.opinions(t.Context(), j)
	equal(t, err != nil, true)
	equal(t, len(server.Requests()), 1+maxFailures)

	server.Play(judgetest.Verdict("deny"))
	opinions, err := run.opinions(t.Context(), j)
	must(t, err)
	equal(t, opinions[0].Verdict+" "+opinions[5].Verdict, "allow deny")
	equal(t, len(server.Requests()), 1+maxFailures+5)
}

func TestScrubbing(t *testing.T) {
	sys := paths.System{User: "jo42", Home: "/home/jo42", State: t.TempDir()}
	_, err := newScrubber(sys, []string{"/home/jo42/code/Falcon"})
	must(t, err)
	scrub, err := newScrubber(sys, []string{"/srv/api", "/home/jo42/code/Falcon-ui", ""})
	must(t, err)
	for text, want := range map[string]string{
		"cd /home/jo42/code/Falcon/src ~/code/Falcon-ui /srv/api": "cd ~/p1/src ~/p3 ~/p2",
		"mytool falcon_db falconry FALCON-UI /api/ /srv/apiary":   "mytool p1_db falconry p3 /api/ /srv/apiary",
		"chown jo42 /home/jo42 /home/jo42/notes":                  "chown user ~ ~/notes",
		"mail a.b+c@corp.example git@git.example.com:a pkg@1.2.3": "mail user@example.com git@git.example.com:a pkg@1.2.3",
		"ping 198.51.100.7 127.0.0.1 2001:db8:5::7 12:30:45":      "ping 192.0.2.1 127.0.0.1 2001:db8::1 12:30:45",
		`git -c user.name="A B" commit`:                           "git -c user.name=user commit",
		"API_TOKEN=hush mytool $TOKEN":                            "API_TOKEN=[redacted] mytool $TOKEN",
	} {
		equal(t, scrub.text(text), want)
	}
}
