package task

import "testing"

var miseExamples = []example{
	{"tasks", map[string]string{
		"mise.toml": `[vars]
out = "build"
[task_config]
includes = ["tasks.toml"]
[tasks]
short = "one"
shadowed = "outer"
list = ["a", "b"]
"lint:go" = "vet"
[tasks.test]
alias = "t"
depends = ["short -v"]
depends_post = [{task = "list"}]
dir = "{{config_root}}/lib"
env = {A = "{{vars.out}}", API_TOKEN = "placeholder"}
run = "go test {{env.A}} {{env.API_TOKEN}}"
[tasks.all]
run = [{task = "short"}, {tasks = ["lint:*"]}]
[tasks.remove]
run = "rm {{arg(name='file')}} {% if env.CI %}-f{% endif %}"
[tasks.python]
run = """
#!/usr/bin/env python
print(1)"""
[tasks.other]
shell = "node -e"
run = "x"
[tasks.named]
file = "scripts/x.sh"
`,
		"tasks.toml": "included = 'two'", "sub/.mise.toml": "tasks.shadowed = 'inner'",
		"mise-tasks/db/dump": "#!/bin/sh\n#MISE depends=[\"short\"]\n# mise runs this\ndump",
		"env/mise.toml":      "[env]\n_.source = 'env.sh'\nREV = \"{{exec(command='git describe')}}\"", "bad/mise.toml": "[",
	}, map[string]string{
		"mise list x":            "a ¶ b x",
		"mise t -run X":          "one -v ¶ [/p/lib] export A=build\ngo test build ${API_TOKEN} -run X ¶ a ¶ b",
		"mise all":               "one ¶ vet ¶ ?",
		"mise remove a␣b":        "rm 'a b'  ¶ rm 'a b' -f",
		"mise python":            "/usr/bin/env python <<<'print(1)'",
		"mise other":             "node -e x",
		"mise named a":           "/p/scripts/x.sh a",
		"mise db:dump a":         "one ¶ /p/mise-tasks/db/dump a",
		"mise included ::: list": "two ¶ a ¶ b",
		"mise short ::: absent":  "one ¶ ?",
		"mise shadowed @sub":     "[/p/sub] inner",
		"mise short @sub":        "one",
		"mise absent @env":       "[/p/env] . /p/env/env.sh ¶ [/p/env] git describe ¶ !",
		"mise short @bad":        "one ¶ ?",
		"mise absent":            "!",
	}},
}

func TestMise(t *testing.T) { check(t, miseExamples) }
