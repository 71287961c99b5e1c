package lang

import "testing"

var jqCases = table{
	"": {
		`.`, `.env`, `.spec.env[] | .name`, `."env"`, `.["env"]`, `{env: .a, name, env}`, `.a as $env | $env`, `"env $ENV"`, "# env\n.",
		`"\(.a | "\(.env)") env"`, `env.HOME`, `$ENV.PATH`, `$ENV["USER"]`, `.a = strenv(VERSION)`, `.[§]`, `.a.§`, `.a[1:§]`,
		`select(.n == § and .s == "§")`, `{load: .load, import: 1}`, `.[] | select(.a | test("\\(env"))`,
	},
	"secret.print": {
		`env`, `$ENV`, `$ ENV`, `env | keys`, `env.GITHUB_TOKEN`, `$ENV["API_KEY"]`, `env[.name]`, `env.§`, `"\(env)"`, `{a: env}`, `{$ENV}`,
		`{a: (1, env)}`, `{a: if . then 1, env, 2 else 3 end}`, `strenv(DB_PASSWORD)`, `.a |= envsubst`, `.. | env`, "# \"\nenv # \"",
	},
	"<a.yml":       {`. * load("a.yml")`, `load_str("a.yml")`},
	"unknown.path": {`load(.file)`, `load("a" + .b)`},
	"unknown.code": {`import "a" as a; .`, `include "a"; .`, `eval(.a)`, `§`, `.a | §`, `[§]`, `"a`, `(.a`, `.a)`, "# a \\\n."},
}

func TestJQ(t *testing.T) { jqCases.check(t, JQ) }
