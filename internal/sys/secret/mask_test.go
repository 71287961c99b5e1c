package secret

import (
	"strings"
	"testing"
)

// madeUp takes the place of § in the texts of these tests.
const madeUp = "Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq7x0Zq7x"

func TestMaskHidesKnownValuesAndShapes(t *testing.T) {
	masker := NewMasker([]string{"correct horse", "horse battery", "postgres://app:tr0ub4dor@db/app", "1"})
	for text, want := range map[string]string{
		"a correct horse battery 1":                      "a ¤ 1",
		"password tr0ub4dor refused":                     "password ¤ refused",
		"a://b:hunter2@db.example a://b:Hunter2@db":      "a://b:¤@db.example a://b:¤@db",
		"TOKEN=ghp_§.":                                   "TOKEN=¤.",
		`{"out":"a\nsk-§\n"}`:                            `{"out":"a\n¤\n"}`,
		"eyJ§.eyJ§.§ ok":                                 "¤ ok",
		"https://hooks.slack.com/services/T0/B0/§":       "https://hooks.slack.com/services/¤",
		".env:2:DB=postgres://app:p@ss1@db.example/shop": ".env:2:DB=postgres://app:¤@db.example/shop",

		"-----BEGIN PRIVATE KEY-----\n§\nZq==\n-----END PRIVATE KEY-----\nok\n":    "-----BEGIN PRIVATE KEY-----\n¤\n¤\n-----END PRIVATE KEY-----\nok\n",
		`"-----BEGIN RSA PRIVATE KEY-----\n§\nZq7x\n-----END RSA PRIVATE KEY-----`: `"-----BEGIN RSA PRIVATE KEY-----\n¤\n¤\n-----END RSA PRIVATE KEY-----`,
		"k:1:-----BEGIN EC PRIVATE KEY-----\nk:2:§\nk:3:Zq7x\n":                    "k:1:-----BEGIN EC PRIVATE KEY-----\nk:2:¤\nk:3:¤\n",
	} {
		got := masker.Mask(strings.ReplaceAll(text, "§", madeUp))
		if got != strings.ReplaceAll(want, "¤", Masked) || !HasMask(got) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestEveryShapeIsFound(t *testing.T) {
	for _, s := range shapes {
		token := s.prefix + madeUp[:s.least]
		if s.prefix == jwtPrefix {
			token += ".eyJa.b"
		}
		if got := NewMasker(nil).Mask("(" + token + ")"); strings.Contains(got, "Zq") {
			t.Errorf("%q became %q", token, got)
		}
	}
}

const sourceCode = `const password = "hunter2"; // [redacted]
if (line === "-----BEGIN PRIVATE KEY-----") return body
end
url := fmt.Sprintf("postgres://%s:%s@%s/app", user, password, host)
DATABASE_URL=postgres://user:password@localhost:5432/app or redis://:${REDIS_PASSWORD}@cache
<div class="sk-fading-circle-with-a-long-name"> npm_config_registry_of_the_whole_company re_match_any_of_the_patterns_in_utf8_text
//# sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbXX0=
http://localhost:3000/a@b
DATABASE_URL: postgres://shop:shop_dev1@db:5432/shop or mysql://shop:devpass@127.0.0.1/shop
`

func TestMaskLeavesSourceCodeAlone(t *testing.T) {
	if got := NewMasker(nil).Mask(sourceCode); got != sourceCode || HasMask(got) {
		t.Errorf("got %s", got)
	}
}

func BenchmarkMask100KB(b *testing.B) {
	var known []string
	for c := range 26 {
		known = append(known, string(rune('a'+c))+madeUp)
	}
	text := strings.Repeat(sourceCode, 100_000/len(sourceCode)) + known[0]
	for b.Loop() {
		NewMasker(known).Mask(text)
	}
}

func TestABlankForATokenIsLeftAlone(t *testing.T) {
	blank := strings.Repeat("x", 20)
	for token, want := range map[string]bool{
		"ghp_" + blank: true, "sk-ant-api03-" + blank: true, "sk-ant-your-api-key-goes-here": true, "sk_test_" + "YourSecretKeyGoesHere": true,
		"ghp_" + "Zq7x0Zq7x0Zq7x0Zq7x0" + blank: false, "sk_test_" + "yourZq7x0Zq7x0Zq7x0here": false,
	} {
		if got := NewMasker(nil).Mask(token); (got == token) != want {
			t.Errorf("%q became %q", token, got)
		}
	}
}
