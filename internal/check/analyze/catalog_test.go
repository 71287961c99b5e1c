package analyze_test

import (
	"testing"

	"github.com/stile/stile/internal/check/analyze/catalog"
)

func TestCatalogExamples(t *testing.T) {
	p := newProject(t)
	for _, example := range catalog.Examples() {
		if got := p.decide(example.Command); !decidedBy(got, example.Want) {
			t.Errorf("%s:%d: %s: want %s, got %s: %s", example.File, example.Line, example.Command, example.Want, got.Action, got.Reason)
		}
	}
}
