package stile_test

import (
	"errors"
	"log"
	"os"
	"testing"
)

// TestMain keeps the examples, which cannot ask for a scratch home, out of the real one.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "stile-examples-")
	if err := errors.Join(err, os.Setenv("HOME", home), os.Unsetenv("XDG_CONFIG_HOME"), os.Unsetenv("XDG_STATE_HOME")); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := os.RemoveAll(home); err != nil {
		log.Fatal(err)
	}
}
