package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func maskerOf(t *testing.T, files map[string]string, environ []string, granted func(string) bool) *Masker {
	t.Helper()
	dir := filepath.ToSlash(t.TempDir())
	var names []string
	for name, text := range files {
		if err := os.WriteFile(dir+"/"+name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if name != ".env.example" {
			names = append(names, dir+"/"+name)
		}
	}
	return NewMasker(Known(append(names, dir+"/gone"), environ, granted))
}

func TestKnownValuesAreMaskedAndOrdinaryWordsAreNot(t *testing.T) {
	masker := maskerOf(t, map[string]string{
		".env": "\ufeff" + strings.Join([]string{
			"STRIPE_KEY=PLACEHOLDER0123456789", `export ADMIN_PASSWORD='Tr0ub"4dor'`, "DB_URL=postgres://app:Hunter2Hunter@db.example.com/shop",
			"# OLD=Rk4mT9vB2nX7cQ1wL5", "SMTP_PASS=swordfish", "MNEMONIC=correct horse battery staple",
			"POSTGRES_PASSWORD=postgres", "JWT_SECRET=dev-secret-key", "TEST_URL=postgres://postgres:postgres@db:5432/shop",
			"CACHE_URL=redis://shop:storefront@cache/0", "MODEL=claude-sonnet-4-5-20250929", "TENANT_ID=6f1c2a9e-77b3-4d05-9c1e-0a1b2c3d4e5f",
			"NEXT_PUBLIC_KEY=pk8dF3hJ6sZ0yW4uN2", "GOOGLE_CREDENTIALS=/etc/app/google.json", "MAIL_TOKEN=ask-the-team-lead", "PIN=8080",
		}, "\r\n"),
		".env.example":      "MAIL_TOKEN=ask-the-team-lead",
		"secrets.json":      `{"project": "shop-prod-123456", "db": {"password": "j$on-Pass"}}`,
		"deploy_token.txt":  "Opaque-Value\n",
		"terraform.tfstate": `{"id": "vpc-0a1b2c3d4e5f67890", "password": "St4te-Pass"}`,
	}, []string{"GH_TOKEN=FromTheShell1", "HOME=/home/dev", "API_KEY=dummy"}, NotGranted)

	for _, text := range []string{
		"PLACEHOLDER0123456789", `Tr0ub"4dor`, `Tr0ub\"4dor`, "Tr0ub%224dor", "Hunter2Hunter", "Rk4mT9vB2nX7cQ1wL5", "SMTP_PASS=swordfish",
		"correct horse battery staple", "j$on-Pass", "Opaque-Value", "St4te-Pass", "FromTheShell1", "Rk4mT9vB2nX7c", "9vB2nX7cQ1wL5",
	} {
		if got := masker.Mask(text); got != Masked {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{
		"image: postgres", "- POSTGRES_PASSWORD=postgres", `secret ?? "dev-secret-key"`, "postgres://postgres:postgres@db:5432/shop", "db.example.com",
		"class swordfish", "import storefront", "claude-sonnet-4-5-20250929", "6f1c2a9e-77b3-4d05-9c1e-0a1b2c3d4e5f", "pk8dF3hJ6sZ0yW4uN2",
		"/etc/app/google.json", "ask-the-team-lead", "listen(8080)", "shop-prod-123456", "vpc-0a1b2c3d4e5f67890", "/home/dev", "dummy",
	} {
		if got := masker.Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAGrantedWordIsMaskedUnlessItIsCommon(t *testing.T) {
	masker := maskerOf(t, map[string]string{".env": "A_PASS=swordfish\nB_PASS=postgres\n"}, nil, func(string) bool { return true })
	if got, want := masker.Mask("swordfish postgres"), Masked+" postgres"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestLines(t *testing.T) {
	secret := []string{"API_KEY=abc\n", "KEY=\"a\nb\"\n", "# OLD_TOKEN=abc\n", "DB=postgres://app:Hunter2@localhost/app\n", "pasted text\n"}
	plain := "PORT=3000\n\n# The token is at https://example.com/2\nDB=postgres://postgres:postgres@localhost/app\nEMPTY_KEY=\n"
	if got := Lines(plain + strings.Join(secret, "")); !slices.Equal(got, secret) {
		t.Errorf("got %q", got)
	}
}
