package doctor

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/config"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAJudgeThatNoAgentLendsAModelIsAWarning(t *testing.T) {
	sys := fixture.Empty(t)
	t.Setenv("PATH", "")
	fixture.At(t, sys.Home).Put("{}", ".claude/settings.json")
	var cfg config.Config
	cfg.Judges = config.DefaultJudges()
	cfg.Judges.Mode, cfg.Judges.LLM.API, cfg.Judges.Quick.API, cfg.Judges.Quick.Model = config.QuickThenLLM, config.Host, config.Host, "a/b"
	found := Judges(sys, cfg)
	if len(found) != 2 || found[0].Status != Warn || !strings.Contains(found[0].Detail, "no agent") ||
		found[1].Status != OK || !strings.Contains(found[1].Detail, "lent by Claude Code") {
		t.Errorf("got %+v", found)
	}
}
