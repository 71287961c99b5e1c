package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stile/stile/internal/host/hosts"
)

func TestEveryHostIsServedUnlessItTalks(t *testing.T) {
	for _, h := range hosts.All() {
		if slices.Contains(served(), h) == (h.Talk != nil) {
			t.Errorf("served is wrong about %s", h.Name)
		}
	}
}

func TestNothingSlowToLoadIsLinked(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps").Output()
	if err != nil || !strings.Contains(string(linked), "/internal/guard\n") {
		t.Fatalf("%v: %s", err, linked)
	}
	for name := range strings.FieldsSeq(string(linked)) {
		if slices.Contains([]string{"net", "os/user", "runtime/cgo", "database/sql", "crypto/tls"}, name) {
			t.Errorf("stile-hook links %s", name)
		}
	}
}
