package lang

import "testing"

var patchCases = table{
	"":                       {"", "@@ -1 +1 @@\n-a\n+b\n", "--- /dev/null\n", "new file mode 100755"},
	">>a/x, >>b/x, >>x":      {"--- a/x\t2026-01-01\n+++ b/x\n", "diff --git a/x b/x\r\n", "  *** a/x\n  --- b/x\n"},
	">>/d/x, >>d/x, >>x":     {"+++ /d/x", "- - --- /d/x"},
	">>new, >>new name":      {"rename to new name", "rename new new name", "rename old new name", "copy from new name"},
	"unknown.code":           {"new file mode 120000", "new file mode 120000 ", "new mode  0120644"},
	`>>"\170", unknown.code`: {`+++ "\170"`},
}

func TestPatch(t *testing.T) { patchCases.check(t, Patch) }
