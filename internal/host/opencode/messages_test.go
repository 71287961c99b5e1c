package opencode

import (
	"slices"
	"testing"
)

func TestUserMessages(t *testing.T) {
	got, err := historyOf(Host.Read([]byte(`{"messages":[
		[{"text":"\"say \\\"hi\\\" twice\""}],
		[{"text":"\"this\" or \"that\""}, {"text":"a file's content","synthetic":true}, {"text":"hidden","ignored":true}],
		[{"text":"Continue if you have next steps","synthetic":true}],
		[{"text":"a project's template","metadata":{"stileCommand":"/review main"}}],
		[{"text":"\"word\""}], []]}`))).UserMessages()
	if want := []string{`say "hi" twice`, `"this" or "that"`, "/review main", `"word"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestNoMessagesAreKnownOfASubagentOrWithoutAHistory(t *testing.T) {
	for _, event := range []string{`{"root":"a","sessionID":"b","messages":[[{"text":"the agent's words"}]]}`, `{"root":"a","sessionID":"a"}`} {
		if got, err := historyOf(Host.Read([]byte(event))).UserMessages(); err == nil {
			t.Errorf("%s: got %q", event, got)
		}
	}
}
