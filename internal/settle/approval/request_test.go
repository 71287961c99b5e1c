package approval

import (
	"testing"

	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/testkit/fixture"
)

func TestAPatchIsShownFileByFile(t *testing.T) {
	sys := fixture.Empty(t)
	home := fixture.At(t, sys.Home)
	home.Put("old", "a", "b", "secret")
	home.Link("secret", "link")
	c := Case{System: sys, Call: effect.Call{Dir: sys.Home, Op: effect.OpPatch, Patch: "*** Begin Patch\n" +
		"*** Add File: a\n+new\n*** Delete File: b\n*** Delete File: link\n*** Update File: c\n*** Move to: d\n@@\n-1\n+2\n*** End Patch"}}
	for _, name := range []string{"a", "b", "link"} {
		c.Decision.Verdicts = append(c.Decision.Verdicts, effect.Verdict{Effect: effect.Effect{Path: sys.Home + "/" + name}})
	}
	q := c.question()
	const want = "@@ add a\n@@ -1,1 +1,1 @@\n-old\n+new\n@@ delete b\n@@ -1,1 +0,0 @@\n-old\n@@ delete link\n@@ move c to d\n@@\n-1\n+2\n"
	if q.Operation.Diff != want || q.Preview != "add a, delete b, delete link, move c to d" {
		t.Errorf("%s:\n%s", q.Preview, q.Operation.Diff)
	}

	other := c.Call
	other.Patch += "\n*** Delete File: e"
	if Digest(c.Call, nil, c.Decision.Verdicts) == Digest(other, nil, c.Decision.Verdicts) {
		t.Error("an answer to one patch would settle another")
	}
}
