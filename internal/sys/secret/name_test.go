package secret

import (
	"strings"
	"testing"
)

func TestNamed(t *testing.T) {
	for want, names := range map[bool]string{
		true: `GITHUB_TOKEN AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID DATABASE_URL PGPASSWORD MYSQL_PWD OPENAI_API_KEY
			TOKEN apiKey npm_config__authToken SENTRY_DSN REDISCLI_AUTH DB_PASS GH_PAT SLACK_WEBHOOK_URL SECRET_KEY_BASE
			STRIPE_KEY API_KEY2 AZURE_STORAGE_CONNECTION_STRING MONGODB_URI TF_VAR_db_password`,
		false: `PWD OLDPWD PATH KEYBOARD SSH_AUTH_SOCK GIT_AUTHOR_NAME MAX_TOKENS TOKENIZERS_PARALLELISM NODE_ENV key
			API_URL BASE_URL TOKEN_FILE CACHE_KEY SSH_PUBLIC_KEY SKIP_AUTH GIT_ASKPASS PASS PATTERN TOKEN_LIMIT _ 1`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := Named(name); got != want {
				t.Errorf("Named(%q) = %v", name, got)
			}
		}
	}
}
