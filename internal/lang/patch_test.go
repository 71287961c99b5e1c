package lang

import "testing"

var patchCases = table{
	"":                       {"", "@@ -1 +1 @@\n-a\n+b\n", "--- /dev/null\n"},
	">>a/x, >>b/x, >>x":      {"--- a/x\t2026-01-01\n+++ b/x\n", "diff --git a/x b/x\r\n", "  *** a/x\n  --- b/x\n"},
	">>/d/x, >>d/x, >>x":     {"+++ /d/x"},
	">>new, >>new name":      {"rename to new name"},
	"unknown.code":           {"new file mode 120000"},
	`>>"\170", unknown.code`: {`+++ "\170"`},
}

func TestPatch(t *testing.T) { patchCases.check(t, Patch) }
