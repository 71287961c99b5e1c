//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// llamaServer starts llama.cpp's own server on a model of random weights, and returns the address of its API.
func llamaServer(t *testing.T, flags ...string) string {
	t.Helper()
	scratch := t.TempDir()
	if err := os.WriteFile(scratch+"/tiny.gguf", tinyModel(), 0o600); err != nil {
		t.Fatal(err)
	}
	flags = append(flags, "--model", scratch+"/tiny.gguf", "--alias", "tiny", "--host", "127.0.0.1", "--port", "0", "--seed", "1", "--threads", "1", "--parallel", "1", "--offline")
	server := exec.CommandContext(t.Context(), "../.tools/llama/bin/llama-server", flags...)
	server.Env = []string{"HOME=" + scratch}
	logged, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("run e2e/install.sh first: %v", err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the test's end kills it
	var log strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(logged, &log)); lines.Scan(); {
		if _, address, ready := strings.Cut(lines.Text(), "server is listening on "); ready {
			go io.Copy(io.Discard, logged) //nolint:errcheck // it ends with the process
			return strings.Fields(address)[0] + "/v1"
		}
	}
	t.Fatalf("llama-server did not start:\n%s", &log)
	return ""
}

// The model knows nothing, so only the server's grammar can make it give a verdict. Which one it gives means nothing.
func TestLlamaCppTakesTheRequestAndForcesAVerdict(t *testing.T) {
	address := llamaServer(t)
	for _, api := range []string{"openai", "anthropic"} {
		m := newMachine(t)
		m.configure(fmt.Sprintf("[judge]\nmode = 'llm'\nllm = {api = %q, base_url = %q, model = 'tiny', timeout = '2m'}", api, address))
		said := m.stile("judge", "test")
		if verdict := strings.Fields(said)[1]; verdict != "allow" && verdict != "deny" && verdict != "defer" {
			t.Errorf("%s: %s", api, said)
		}
	}
}

func TestLlamaCppsComplaintReachesTheUser(t *testing.T) {
	m := newMachine(t)
	m.configure(fmt.Sprintf("[judge]\nmode = 'llm'\nllm = {base_url = %q, model = 'tiny', timeout = '2m'}", llamaServer(t, "--ctx-size", "512")))
	said, err := m.command(nil, "stile", "judge", "test").CombinedOutput()
	if err == nil || !strings.Contains(string(said), "exceeds the available context size") || !strings.Contains(string(said), "The server is up") {
		t.Errorf("%v: %s", err, said)
	}
}
