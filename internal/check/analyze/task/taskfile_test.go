package task

import "testing"

var taskfileExamples = []example{
	{"tasks", map[string]string{"Taskfile.yml": `version: '3'
includes:
  web: {taskfile: ./web, dir: ./web, vars: {TOOL: vite}}
  flat: {taskfile: flat.yml, flatten: true}
  gone: gone.yml
vars:
  OUT: '{{.BASE}}/bin'
  BASE: '{{.BASE | default "build"}}'
tasks:
  default: [first, {task: greet, vars: {WHO: you}}]
  greet: echo {{.WHO}}
  clean:
    aliases: [c]
    deps: [flat]
    dir: lib
    env: {A: '{{.TASK}}'}
    preconditions: [{sh: test -d x, msg: no}]
    cmds:
      - defer: later
      - cmd: rm {{.OUT}} {{shellQuote .ROOT_DIR}}{{exeExt}}
  each:
    vars: {LIST: c d}
    cmds:
      - {for: [a, b], cmd: 'rm {{.ITEM}}'}
      - {for: {var: LIST, as: F}, cmd: 'rm {{.F}}'}
      - {for: sources, cmd: 'rm {{.ITEM}}'}
  dynamic:
    vars: {REV: {sh: git describe}}
    cmd: tag
  branch: '{{if eq OS "windows"}}del{{else}}rm{{end}} a {{- .CLI_ARGS}}'
  odd: 'rm {{now | date "2006"}}'
  start:*: up
  broken: [{task: absent}]
`, "web/Taskfile.yaml": "tasks:\n  build: ['{{.TOOL}}', {task: ':greet'}]", "flat.yml": "tasks: {flat: ok}", "bad/Taskfile.yml": "tasks: [",
	}, map[string]string{
		"task @src":          "first ¶ echo you",
		"task greet WHO=me":  "echo me",
		"task clean":         "ok ¶ [/p/lib] export A=clean\ntest -d x ¶ [/p/lib] export A=clean\nlater ¶ [/p/lib] export A=clean\nrm build/bin /p",
		"task c BASE=/etc":   "ok ¶ [/p/lib] export A=c\ntest -d x ¶ [/p/lib] export A=c\nlater ¶ [/p/lib] export A=c\nrm /etc/bin /p",
		"task each":          "rm a ¶ rm b ¶ rm c ¶ rm d ¶ rm § ¶ ?",
		"task dynamic":       "git describe ¶ tag",
		"task branch b":      "rm ab ¶ del ab",
		"task odd":           "rm § ¶ ?",
		"task start:api":     "up",
		"task web:build":     "[/p/web] vite ¶ echo ${WHO}",
		"task broken":        "?",
		"task gone:anything": "? ¶ !",
		"task t @bad":        "? ¶ !",
		"task absent":        "!",
	}},
}

func TestTaskfile(t *testing.T) { check(t, taskfileExamples) }
