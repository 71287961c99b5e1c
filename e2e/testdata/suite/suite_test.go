package suite

import (
	"os"
	"testing"
)

func TestTempAndWorkspace(t *testing.T) {
	for _, file := range []string{t.TempDir() + "/scratch", "passed"} {
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
