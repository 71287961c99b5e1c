package secret

import "testing"

func TestOnlyInValues(t *testing.T) {
	for text, want := range map[string]bool{
		"# The database\r\nexport DB_PASSWORD='a b'\r\n\r\n# OLD_KEY=aB3dE5gH7jK9\r\n": true,
		"KEY=\"first\nsecond\"\n":                     false,
		"KEY=first\naB3dE5gH7jK9mN1pQ3sT5vW7yZ9b\n":   false,
		"KEY=first\naB3dE5gH7jK9mN1pQ3sT5vW7yZ9b==\n": false,
		"PASSWORD: a=b\n":                             false,
		"# the old password was hunter\n":             false,
	} {
		if got := OnlyInValues(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
