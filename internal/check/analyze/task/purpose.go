package task

import (
	"slices"
	"strings"
	"unicode"
)

// Purpose is what a task is for, going by its name.
type Purpose uint8

// The purposes.
const (
	Other   Purpose = iota
	Routine         // building, testing, checking, formatting, generating, a dev server
	Risky           // deploying, releasing, publishing, resetting, migrating
)

var (
	routineWords = []string{
		"build", "builds", "rebuild", "compile", "bundle", "assemble", "transpile", "all", "dist", "package", "test",
		"tests", "unit", "unittest", "integration", "e2e", "spec", "specs", "smoke", "cover", "coverage", "cov", "bench",
		"benchmark", "benchmarks", "fuzz", "check", "checks", "typecheck", "typechecks", "types", "tsc", "verify",
		"validate", "vet", "analyze", "analyse", "audit", "ci", "qa", "commit", "lint", "linter", "linters", "fmt",
		"format", "formatting", "style", "tidy", "generate", "gen", "codegen", "docs", "doc", "proto", "mocks", "dev",
		"serve", "server", "start", "watch", "preview", "storybook", "help", "pytest", "jest", "vitest", "mocha",
		"rspec", "eslint", "prettier", "biome", "ruff", "mypy", "clippy", "gofmt",
	}
	// riskyActs are only ever verbs, so they count wherever they stand.
	riskyActs = []string{
		"deploy", "redeploy", "undeploy", "publish", "unpublish", "ship", "promote", "rollout", "rollback", "provision",
		"deprovision", "reset", "destroy", "drop", "wipe", "nuke", "purge", "truncate", "teardown", "migrate", "seed",
		"reseed", "push", "upload", "apply",
	}
	// riskyThings may be what another verb works on, as in build:release.
	riskyThings = []string{
		"release", "releases", "deployment", "deployments", "migration", "migrations", "seeds", "restore",
	}
	// chainingWords say that a risky thing is carried out as well, as in build-and-release.
	chainingWords = []string{"and", "then", "run", "up", "down", "dev", "start", "ci", "all"}
	// inspectingWords look at their object without carrying it out.
	inspectingWords = []string{"lint", "fmt", "format", "typecheck", "check", "validate", "verify"}
	liveWords       = []string{"prod", "production", "staging", "live"}
	buildingWords   = []string{"build", "compile", "bundle", "assemble", "dist", "package"}
)

// PurposeOf judges a task by the words of its name. A risky word wins, unless
// it is only the object of a routine one, as in build:release.
func PurposeOf(name string) Purpose {
	words := nameWords(name)
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return meansOneOf(word, list) })
	}
	switch {
	case len(words) == 0:
		return Other
	case len(words) == 2 && slices.Contains(inspectingWords, words[0]):
		return Routine
	case has(riskyActs):
		return Risky
	case has(riskyThings) && (!meansOneOf(words[0], routineWords) || has(chainingWords)):
		return Risky
	case has(liveWords) && !has(buildingWords):
		return Other
	case has(routineWords):
		return Routine
	}
	return Other
}

// meansOneOf also accepts the hooks around a word, such as prebuild.
func meansOneOf(word string, list []string) bool {
	return slices.Contains(list, word) || slices.Contains(list, strings.TrimPrefix(word, "pre")) ||
		slices.Contains(list, strings.TrimPrefix(word, "post"))
}

// nameWords splits a name at punctuation and at the humps of camelCase.
func nameWords(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, c := range name {
		inWord := unicode.IsLetter(c) || unicode.IsDigit(c)
		if !inWord || afterLower && unicode.IsUpper(c) {
			spaced.WriteByte(' ')
		}
		if inWord {
			spaced.WriteRune(unicode.ToLower(c))
		}
		afterLower = unicode.IsLower(c)
	}
	return strings.Fields(spaced.String())
}
