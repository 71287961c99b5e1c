package paths_test

import (
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestASurveyResolvesAsASingleLookDoes(t *testing.T) {
	sys := fixture.Empty(t)
	home := fixture.At(t, sys.Home)
	home.Put("", "folder/file")
	home.Link("folder", "link")
	home.Link("file", "folder/inner")
	home.Link("nowhere", "dangling")
	home.Link("loop", "loop")
	survey := sys.Resolver()
	for _, first := range []string{"/absent", "/folder", "/link", "/dangling", "/loop"} {
		for _, rest := range []string{"/absent/deeper", "/file", "/file/below", "/inner", ""} {
			if p := sys.Home + first + rest; survey.Real(p) != sys.Real(p) {
				t.Errorf("%s: got %s, want %s", p, survey.Real(p), sys.Real(p))
			}
		}
	}
	if got := survey.Real(sys.Home + "/link/inner"); got != sys.Home+"/folder/file" {
		t.Errorf("two links lead to %s", got)
	}
}
