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
	const want = "@@ add a\n@@ overwrites the file\n@@ -1,1 +1,1 @@\n-old\n+new\n@@ delete b\n@@ -1,1 +0,0 @@\n-old\n@@ delete link\n@@ move c to d\n@@\n-1\n+2\n"
	if q.Operation.Diff != want || q.Preview != "add a, delete b, delete link, move c to d" {
		t.Errorf("%s:\n%s", q.Preview, q.Operation.Diff)
	}

	other := c.Call
	other.Patch += "\n*** Delete File: e"
	if Digest(c.Call, nil, c.Decision.Verdicts) == Digest(other, nil, c.Decision.Verdicts) {
		t.Error("an answer to one patch would settle another")
	}
}

func TestAChangeIsShownInItsFile(t *testing.T) {
	sys := fixture.Empty(t)
	home := fixture.At(t, sys.Home)
	home.Put("1\n2\n3\n4\n5\nx\n7\nx\n9", "file")
	home.Put(`{"cells":[{"id":"a","source":["one\n","two"]},{"source":"three"}]}`, "book")
	for name, c := range map[string]struct {
		op     effect.Op
		path   string
		change effect.Change
		secret bool
		want   string
	}{
		"an edit":           {effect.OpEdit, "file", effect.Change{Old: "9", New: "z"}, false, "@@ -6,4 +6,4 @@\n x\n 7\n x\n-9\n+z\n"},
		"each place":        {effect.OpEdit, "file", effect.Change{Old: "x", New: "y", All: true}, false, "@@ -3,7 +3,7 @@\n 3\n 4\n 5\n-x\n+y\n 7\n-x\n+y\n 9\n"},
		"no sure place":     {effect.OpEdit, "file", effect.Change{Old: "x", New: "y"}, false, "@@ in one place, not shown in the file\n-x\n+y\n"},
		"a secret's edit":   {effect.OpEdit, "file", effect.Change{Old: "x", New: "y", All: true}, true, "@@ in every place, not shown in the file\n-x\n+y\n"},
		"a new file":        {effect.OpWrite, "absent", effect.Change{New: "y"}, false, "@@ a new file\n@@ -0,0 +1,1 @@\n+y\n"},
		"a secret's end":    {effect.OpWrite, "file", effect.Change{New: "y"}, true, "@@ overwrites all that the file holds, which is not shown\n@@ -0,0 +1,1 @@\n+y\n"},
		"a deleted cell":    {effect.OpEdit, "book", effect.Change{Cell: "a"}, false, "@@ deletes all of the cell \"a\"\n@@ -1,2 +0,0 @@\n-one\n-two\n"},
		"a cell by place":   {effect.OpEdit, "book", effect.Change{Cell: "cell-1", New: "3"}, false, "@@ replaces the cell \"cell-1\"\n@@ -1,1 +1,1 @@\n-three\n+3\n"},
		"a cell that's not": {effect.OpEdit, "book", effect.Change{Cell: "cell-2"}, false, "@@ deletes all of the cell \"cell-2\", which is not shown\n"},
	} {
		asked := Case{System: sys, Call: effect.Call{Dir: sys.Home, Op: c.op, Path: c.path, Changes: []effect.Change{c.change}}}
		if c.secret {
			asked.Decision.Verdicts = []effect.Verdict{{Rule: effect.SecretProject}}
		}
		if got := asked.diff(); got != c.want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

// Memories are stored by digest, so it must stay what it has been.
func TestAnEditsDigestIsSteady(t *testing.T) {
	const want = "2b87c8120731cfb919e915f046ccd6f5fc7537b82c8b9015d625e5c5f9bcd11d"
	call := effect.Call{Tool: "Edit", Op: effect.OpEdit, Path: "a", Changes: []effect.Change{{Old: "x", New: "y"}}}
	if got := Digest(call, nil, nil); got != want {
		t.Error(got)
	}
}
