package secret

import (
	"strings"
	"testing"
)

func none(string) bool { return false }

func TestPlainSettingsStayReal(t *testing.T) {
	for line := range strings.Lines(`PORT=3000
APP_NAME="My Shop"
export NODE_ENV = development
MODEL=claude-sonnet-4-20250514
API_URL=https://api.example.com/v1?format=json
VITE_MAPS_KEY=PLACEHOLDER0123456789
DATABASE_URL=postgres://app:PLACE@HOLDER@localhost:5432/shop
DATABASE_URL="postgresql+asyncpg://app:PLACEHOLDER@[::1]:5432/shop"
REDIS_URL=redis://:PLACEHOLDER@127.0.0.1
DATABASE_URL=file:./dev.db
DATABASE_URL=sqlite:///data/app.db
DATABASE_URL=postgres://app@db:5432/shop
AUTH_TOKEN=
USE_AUTH=true
MAIL_PASSWORD=null
API_KEY=${OTHER_KEY}
MAIL_FROM=shop@example.com
`) {
		if got, _ := Rewrite("TOKEN=abc\n"+line, none); !strings.HasSuffix(got, "\n"+line) {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestNoSecretIsLeft(t *testing.T) {
	for _, text := range []string{
		"KEY=PLACEHOLDER", "export STRIPE_KEY='PLACEHOLDER' # live", "SALT: PLACEHOLDER", "STRIPE=PLACEHOLDER0123456789", "A=1\rTOKEN=PLACEHOLDER\r",
		"DB_URL=postgres://app:PLACEHOLDER@db.example.com/shop", "DB=postgres://localhost:PLACEHOLDER@db.example.com/shop",
		"DB=postgres://app:a/PLACEHOLDER#@localhost.example.com/shop", "DB=jdbc:postgresql://db/shop?user=a&password=PLACEHOLDER",
		"DB=Server=db;Password=PLACEHOLDER;", "SENTRY=https://PLACEHOLDER@example.com/1", "SLACK_WEBHOOK_URL=https://example.com/a/PLACEHOLDER",
		"URLS=http://localhost:1,https://a:PLACEHOLDER@example.com", "# OLD_TOKEN=PLACEHOLDER", "A=1 # the password is PLACEHOLDER", "PLACEHOLDER",
		"PRIVATE_KEY=\"-----BEGIN PRIVATE KEY-----\nPLACEHOLDER\n-----END PRIVATE KEY-----\"", "TOKEN=\"PLACEHOLDER", "TOKEN=\"a\"PLACEHOLDER",
		"PRIVATE_KEY=-----BEGIN PRIVATE KEY-----\nPLACEHOLDERa1b2c3d4==\n", `ACCOUNT={"private_key": "PLACEHOLDER"}`, "PASSWORD=a #PLACEHOLDER",
	} {
		if got, _ := Rewrite(text, none); strings.Contains(got, "PLACEHOLDER") {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAStandInHasTheShapeOfItsSecretAndNothingElse(t *testing.T) {
	for _, c := range [][3]string{
		{"sk_test_PLACEHOLDER0123456789", "sk_test_placeholder9876543210", `^sk_test_standin[a-z0-9]{14}$`},
		{"00ff00ff00ff00ff", "abcdef0123456789", `^[0-9a-f]{16}$`},
		{"base64:UExBQ0VIT0xERVI=", "base64:cGxhY2Vob2xkZXI=", `^base64:[a-z0-9]{15}=$`},
		{"4711", "1234", `^[1-9]{4}$`},
	} {
		if first, second := replace("API_KEY", c[0]), replace("API_KEY", c[1]); first != second || !lazily(c[2])().MatchString(first) {
			t.Errorf("%q and %q became %q and %q", c[0], c[1], first, second)
		}
	}
}

func TestGrantedAndLocalValuesAreReal(t *testing.T) {
	const text = "DB_PASSWORD=PLACEHOLDER\r\nDB=postgres://app:${DB_PASSWORD}@localhost/shop\r\nAPI_KEY=\"PLACEHOLDER\"\r\n"
	if got, secrets := Rewrite(text, func(name string) bool { return name == "API_KEY" }); got != text || len(secrets) != 1 {
		t.Errorf("got %q with %q", got, secrets)
	}
}

func TestSecretVariablesAreKnownByNameOrValue(t *testing.T) {
	for variable, want := range map[string]bool{
		"GITHUB_TOKEN=x": true, "DB=postgres://app:placeholder@db.example.com/app": true,
		"BW_SESSION=PLACEHOLDER0123456789==": true, "OP_SESSION_my=PLACEHOLDER0123456789": true,
		"PATH=/usr/bin": false, "LANG=en_US.UTF-8": false, "DATABASE_URL=postgres://app:placeholder@localhost/app": false,
		"XDG_SESSION_TYPE=wayland": false, "TERM_SESSION_ID=w0t0p0-0123456789abcdef0123": false, "GIT_SHA=0123456789abcdef0123": false,
	} {
		if name, value, _ := strings.Cut(variable, "="); InEnvironment(name, value) != want {
			t.Errorf("%s is secret: %v", variable, !want)
		}
	}
}

func TestThePasswordOfALocalServiceIsRealButMasked(t *testing.T) {
	for text, kept := range map[string]bool{
		"DB_HOST=localhost\nDB_PASSWORD=§": true, "PGPASSWORD=§\nPGHOST='127.0.0.1'": true, "TEST_MYSQL_HOST=::1\nTEST_MYSQL_PWD=§": true,
		"DB_PASS=§\nDB=postgres://app:${DB_PASS}@localhost/shop": true,
		"DB_HOST=db.example.com\nDB_PASSWORD=§":                  false, "DB_HOST=localhost\nSMTP_PASSWORD=§": false, "HOST=localhost\nPASSWORD=§": false,
		"DB_HOST=localhost\nDB_HOST=db.example.com\nDB_PASSWORD=§": false, "DB_HOST=localhost\nDB_API_KEY=§": false, "DB_HOST=\nDB_PASSWORD=§": false,
	} {
		text = strings.Replace(text, "§", "PLACEHOLDER", 1)
		if got, _ := Rewrite(text, none); (got == text) != kept {
			t.Errorf("%q became %q", text, got)
		}
		if got := maskerOf(t, map[string]string{".env": text}, nil, none).Mask("PLACEHOLDER"); got != Masked {
			t.Errorf("the password of %q is shown", text)
		}
	}
}

func TestAPasswordThatIsTheUsersNameIsNoSecret(t *testing.T) {
	const text = "POSTGRES_USER=shop_backend\nPOSTGRES_PASSWORD=shop_backend\n"
	if got, _ := Rewrite(text, none); got != text || maskerOf(t, map[string]string{".env": text}, nil, none).Mask(text) != text {
		t.Errorf("it is hidden: %q", got)
	}
}
