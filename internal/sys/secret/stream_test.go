package secret

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func streamed(t *testing.T, masker *Masker, pieces ...[]byte) string {
	t.Helper()
	var out strings.Builder
	stream := masker.Stream(&out)
	for _, piece := range pieces {
		if _, err := stream.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	if err := stream.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAStreamHidesASecretHoweverItIsSplit(t *testing.T) {
	masker := NewMasker([]string{"my-Zq7x horse", "horse Zq7x"})
	for _, text := range []string{
		"a my-Zq7x horse Zq7x b", "a my-Zq7x horse b", "T=ghp_§ b", "eyJ§.eyJ§.§\nb", "(postgres://app:Zq7x@db/app) b",
		"https://hooks.slack.com/services/T0/B0/§ b", "a\n-----BEGIN PRIVATE KEY-----\n§\n§\nZq7x\n-----END PRIVATE KEY-----\nb",
	} {
		data := []byte(strings.ReplaceAll(text, "§", madeUp))
		for size := 1; size <= len(data); size++ {
			got := streamed(t, masker, slices.Collect(slices.Chunk(data, size))...)
			if strings.Contains(got, "Zq") || !HasMask(got) || !strings.HasSuffix(got, "b") {
				t.Fatalf("%q in pieces of %d became %q", text, size, got)
			}
		}
	}
}

func TestAStreamChangesNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := []byte(sourceCode)
	for range 20_000 {
		data = append(data, byte(random.Uint32()))
	}
	for _, size := range []int{1, 2, 3, 7, 4096} {
		if got := streamed(t, NewMasker([]string{"password!", "sk-fading!"}), slices.Collect(slices.Chunk(data, size))...); got != string(data) {
			t.Errorf("pieces of %d were changed", size)
		}
	}
}

func TestAStreamKeepsNoPromptWaiting(t *testing.T) {
	for _, prompt := range []string{"Password:", "ready", "...", "\r50% of files", "see http://localhost:3000/", "no -----BEGIN PRIVATE KEY-----\nthe next line\n"} {
		var out bytes.Buffer
		if _, err := NewMasker([]string{"yellow submarine"}).Stream(&out).Write([]byte(prompt)); err != nil || out.String() != prompt {
			t.Errorf("of %q only %q was written (%v)", prompt, &out, err)
		}
	}
}
