package task

import "testing"

var scriptExamples = []example{
	{"package.json", map[string]string{
		"package.json": `{"Scripts": {"test": "wrong"}, "scripts": {"pretest": "a", "test": "b", "posttest": "c", "preghost": "d",
			"lint:js": "e", "lint:css": "f", "postinstall": "g", "prepare": "h", "preversion": "i", "stop": "j", "odd": ["k"]}}`,
		"server.js": "", "lib/package.json": `{}`, "broken/package.json": `{"scripts":`,
	}, map[string]string{
		"npm test": "a ¶ b ¶ c", "yarn test -u it's": `a ¶ b -u 'it'\''s' ¶ c`, "bun test §": "a ¶ b '§' ¶ c ¶ ?",
		"pnpm test @src/deep": "a ¶ b ¶ c", "npm test @lib": "!", "npm test @broken": "? ¶ !", "npm ghost": "!", "npm": "",
		"npm lint:*": "f ¶ e", "pnpm /^lint:j/": "e", "npm odd": "§ ¶ ?",
		"npm install": "g ¶ h", "npm prepack": "h", "npm version": "i", "npm start": "node server.js", "npm restart": "j",
		"cargo test": "? ¶ !",
	}},
	{"deno", map[string]string{
		"deno.jsonc": `{ // tasks
			"tasks": {"a": "one", "b": {"command": "two", "dependencies": ["a", "c"]}, "c": {"dependencies": ["a", "b"]},
			"d": {"dependencies": ["gone"]},}}`,
		"package.json": `{"scripts": {"a": "wrong", "e": "three"}}`,
	}, map[string]string{"deno a x": "one x", "deno b": "one ¶ two", "deno d": "?", "deno e": "three", "deno f": "!"}},
	{"composer", map[string]string{"composer.json": `{"scripts-aliases": {"test": ["t"]}, "scripts": {
		"test": ["Composer\\Config::disableProcessTimeout", "@putenv A=b c", "@lint --fix", "@php unit @no_additional_args"],
		"lint": "cs @additional_args src", "hook": "App\\Hooks::run", "loop": ["@loop", "x"], "post-install-cmd": "@composer audit"}}`,
	}, map[string]string{
		"composer t -v": "export A='b c'\ncs --fix -v src ¶ export A='b c'\nphp unit",
		"composer hook": "?", "composer loop": "x", "composer install": "composer audit", "composer none": "!",
	}},
}

func TestScripts(t *testing.T) { check(t, scriptExamples) }
