package task

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func makefileOf(text string) map[string]string {
	return map[string]string{"Makefile": strings.ReplaceAll(text, "→", "\t")}
}

// plainMakefiles hold nothing unknown and nothing but echo, so real make can confirm them.
var plainMakefiles = []example{
	{"rules", makefileOf(`# A comment.
.PHONY: all
all: one two | three ; @echo $@ $< $^ $|
one two: shared
→-@echo $@ # kept

# Still the same recipe.
→echo a \
→  b
shared three:
→echo $@
twice::
→echo 1
twice:: shared
→echo 2
more: three
more: ./shared
→echo $^
test\:unit:
→echo unit
`), map[string]string{
		"make":           "echo shared ¶ echo one # kept ¶ echo a \\\n  b ¶ echo two # kept ¶ echo a \\\n  b ¶ echo three ¶ echo all one one two three",
		"make more":      "echo shared ¶ echo three ¶ echo shared three",
		"make test:unit": "echo unit",
	}},
	{"variables", makefileOf(`
late = $(word)
word = first
early := $(word)
word = second
list = a
list += $(word)
maybe ?= default
override fixed = file
long = a \
   b# comment
name = word
define lines
@echo $(1)
echo again
endef
flavours:
→echo $(late) ${early} $(list) $(maybe) $(fixed) $(long) $($(name)) $$x
canned:
→$(call lines,once)
outer: word = inherited
outer: inner
inner:
→echo $(word)
.DEFAULT_GOAL := inner
`), map[string]string{
		"make flavours":               "echo second first a second default file a b second $x",
		"make flavours $maybe=chosen": "echo second first a second chosen file a b second $x",
		"make canned":                 "echo once ¶ echo again",
		"make outer":                  "echo inherited",
		"make":                        "echo second",
	}},
	{"functions", makefileOf(`
files = src/b.c src/a.c lib/c.h
define module
$(1)-check:
→echo checking $(1) $$@
endef
$(foreach m,api web,$(eval $(call module,$(m))))
words:
→echo $(files:.c=.o) $(patsubst src/%.c,%,$(filter %.c,$(files))) $(sort $(notdir $(files))) $(dir $(lastword $(files)) x)
→echo $(addprefix -I,$(basename $(word 2,$(files)))) $(subst a,b,aa) $(words $(files)) $(wordlist 2,9,$(files)) $(suffix a.b)
→echo $(if $(findstring lib,$(files)),yes,no) $(or ,x,y) $(and a,b) [$(and a,,b)] $(strip  a  b ) $(MAKEFILE_LIST)
`), map[string]string{
		"make web-check": "echo checking web web-check",
		"make words": "echo src/b.o src/a.o lib/c.h b a a.c b.c c.h lib/ ./ ¶ echo -Isrc/a bb 3 src/a.c lib/c.h .b ¶ " +
			"echo yes x b [] a b Makefile",
	}},
	{"patterns", makefileOf(`
.SECONDARY:
run-%: made-%
→echo $* $<
made-%:
→echo $@ $(@D) $(@F)
a.o b.o: %.o: made-%
→echo $* $^
`), map[string]string{
		"make run-x":     "echo made-x . made-x ¶ echo x made-x",
		"make dir/run-x": "echo dir/made-x dir made-x ¶ echo dir/x dir/made-x",
		"make b.o":       "echo made-b . made-b ¶ echo b made-b",
	}},
	{"conditionals", map[string]string{"more.mk": "mode = b\n", "Makefile": `include more.mk
-include absent.mk
.RECIPEPREFIX = >
t:
ifeq ($(mode),a)
>echo a
else ifeq "$(mode)" 'b'
  ifndef mode
>echo never
  else
>echo b
  endif
else
>echo other
endif
`}, map[string]string{"make t": "echo b"}},
}

var makeExamples = append(slices.Clone(plainMakefiles), []example{
	{"command line", makefileOf("OUT = build\nclean:\n→$(RM) -r $(OUT)\nsub:\n→$(MAKE) -C lib"), map[string]string{
		"make clean":                 "rm -f -r build",
		"make clean OUT=/etc":        "export OUT=/etc\nrm -f -r /etc",
		"make clean $OUT=/etc":       "export OUT=build\nrm -f -r build",
		"make clean OUT=§":           "export OUT='§'\nrm -f -r § ¶ ?",
		"make sub A=b":               "export A=b\nmake 'A=b' -C lib",
		"make none A:=$(shell␣evil)": "evil ¶ !",
		"make clean SHELL=./evil":    "./evil -c 'rm -f -r build'",
		"make clean @lib":            "!",
	}},
	{"shell and environment", makefileOf(`ROOT := $(shell pwd)
NOW := $(shell date)
WHO != whoami
LAZY = $(shell lazy)
plain:
→rm $(ROOT)/a $(HOME)/b '$(HOME)/c'
lazy:
→echo $(LAZY)
file:
→$(file >$(HOME)/x,text)
`), map[string]string{
		"make plain": `date ¶ whoami ¶ rm /p/a ${HOME}/b ''"${HOME}"'/c'`,
		"make lazy":  "date ¶ whoami ¶ lazy ¶ echo $(cd /p || exit\nlazy\n) ¶ ?",
		"make file":  `date ¶ whoami ¶ cat >''"${HOME}"'/x'`,
		"make none":  "date ¶ whoami ¶ !",
	}},
	{"unknown conditions", makefileOf(`
ifeq ($(OS),Windows_NT)
DEL = del
else
DEL = rm
endif
HAS := $(wildcard marker)
one:
→$(DEL) a
two:
→$(DEL) $(if $(HAS),b,c)
`), map[string]string{"make one": "rm a ¶ del a", "make one $OS=Linux": "rm a", "make two": "rm c ¶ del c ¶ rm b ¶ ?"}},
	{"one shell", makefileOf("SHELL := /usr/bin/env bash\n.SHELLFLAGS := -eu -o pipefail -c\n.ONESHELL:\nexport A = 1\nB = 2\nt:\n→+@cd /\n→-rm x"),
		map[string]string{"make t": "export A=1\ncd /\nrm x"}},
	{"remade and default", makefileOf("-include gen.mk\nt:\n→a\ngen.mk:\n→b\n.c.o:\n→cc $<\n.DEFAULT:\n→c $@"),
		map[string]string{"make t": "b ¶ a", "make u": "b ¶ c u", "make x.o": "b ¶ c x.c ¶ cc x.c"}},
	{"not followed", map[string]string{
		"glob/Makefile": "-include mk/*.mk\nt:\n\ta", "missing/Makefile": "include gone.mk\nt:\n\ta", "junk/Makefile": "load x.so\nt:\n\ta",
		"env/Makefile": "include .env\nt:\n\ta $(KEY)", "env/.env": "KEY=placeholder", "second/Makefile": ".SECONDEXPANSION:\nt: $$(A)\n\ta",
		"unnamed/Makefile": "t: u\n$(NAME):\n\ta",
	}, map[string]string{
		"make t @glob": "[/p/glob] a ¶ ?", "make t @missing": "[/p/missing] a ¶ ?", "make t @junk": "[/p/junk] a ¶ ?",
		"make t @env": "[/p/env] a ${KEY} ¶ ?", "make t @second": "[/p/second] a ¶ ?", "make t @unnamed": "?",
	}},
}...)

func TestMake(t *testing.T) { check(t, makeExamples) }

func TestRealMakeAgrees(t *testing.T) {
	if version, _ := exec.CommandContext(t.Context(), "make", "--version").Output(); !strings.HasPrefix(string(version), "GNU Make 4") {
		t.Skip("needs GNU Make 4")
	}
	for _, e := range plainMakefiles {
		dir := t.TempDir()
		for name, text := range e.files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for line, want := range e.want {
			req := request(line)
			cmd := exec.CommandContext(t.Context(), "make", strings.Fields("--dry-run --no-builtin-rules "+req.Name)...)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
			for name, value := range req.Env {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
			printed, err := cmd.Output()
			got := strings.TrimSpace(string(printed))
			want = strings.ReplaceAll(want, " ¶ ", "\n")
			if err != nil || got != want {
				t.Errorf("%s: %s (%v)\nmake prints: %q\n   the table: %q", e.name, line, err, got, want)
			}
		}
	}
}
