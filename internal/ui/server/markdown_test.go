package server

import (
	"strings"
	"testing"

	"github.com/stile/stile/internal/state/store"
)

func TestAPlanThatThePageCouldNotBuildStaysText(t *testing.T) {
	for source, parsed := range map[string]bool{"> a": true, strings.Repeat(">", 5000) + " a": false, strings.Repeat("a", maxPlan+1): false} {
		r := store.Request{Status: store.Pending, Question: store.Question{Kind: "plan", Preview: source}}
		if got := show(r).Plan != nil; got != parsed {
			t.Errorf("%.10q is parsed: %v", source, got)
		}
	}
}
