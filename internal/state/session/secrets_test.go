package session

import (
	"context"
	"testing"

	"github.com/stile/stile/internal/testkit/fixture"
)

func TestACallThatIsOutOfTimeLeavesNoSecretUnmasked(t *testing.T) {
	sys := fixture.Home(t)
	const value = "Nested0123456789"
	fixture.At(t, sys.Home+"/project").Put("API_KEY="+value, "apps/api/.env")
	s := open(t, sys, "one", sys.Home+"/project")
	late, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{late, t.Context()} {
		if s.Masker(ctx).Mask(value) == value {
			t.Errorf("the value is not masked (the call's context: %v)", ctx.Err())
		}
	}
}
