package stakes

import (
	"path"
	"slices"
	"strings"
)

const (
	// toolFolders are only ever filled by a tool.
	toolFolders = `node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .astro .angular .turbo .parcel-cache .vite
		.docusaurus .nyc_output __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs htmlcov
		.gradle .dart_tool .zig-cache zig-out .stack-work dist-newstyle .elixir_ls CMakeFiles DerivedData`
	// outputFolders are build output where the project says so, by ignoring them.
	outputFolders = `build _build .build dist out .output target bin obj lib esm cjs coverage .cache vendor deps Pods
		.venv venv site _site generated gen storybook-static playwright-report test-results TestResults`
	// manifests mark a project that has no repository to ask.
	manifests = "package.json go.mod Cargo.toml pyproject.toml setup.py pom.xml build.gradle build.gradle.kts CMakeLists.txt Makefile"

	compiledExtensions = ".pyc .pyo .o .class .tsbuildinfo .gcda .gcno .coverprofile"
	toolFiles          = ".DS_Store Thumbs.db .eslintcache .coverage coverage.out cover.out npm-debug.log yarn-error.log"
	// outputExtensions are build output if they are ignored.
	outputExtensions   = ".a .so .dylib .dll .exe .obj .lib .pdb .jar .war .whl .wasm .map .d .beam .node"
	databaseExtensions = ".db .sqlite .sqlite3 .duckdb .rdb .mdb .db-wal .sqlite-wal"
)

// IsIgnoredOutput reports whether a file or folder that git ignores is build output.
func IsIgnoredOutput(file string, isFolder bool) bool {
	if isFolder {
		return isToolFolder(file) || mayBeOutputFolder(path.Base(file))
	}
	return listed(outputExtensions, path.Ext(file)) || isCompiled(file)
}

func isToolFolder(dir string) bool {
	name := path.Base(dir)
	return listed(toolFolders, name) || strings.HasSuffix(name, ".egg-info") ||
		strings.Contains(name, "env") && exists(dir+"/pyvenv.cfg")
}

func mayBeOutputFolder(name string) bool {
	return listed(outputFolders, name) || strings.HasPrefix(name, "cmake-build-")
}

func besideManifest(dir string) bool {
	return listed("build dist target", path.Base(dir)) &&
		slices.ContainsFunc(strings.Fields(manifests), func(name string) bool { return exists(child(path.Dir(dir), name)) })
}

// isCompiled reports whether a regular file is something that only a tool writes.
func isCompiled(file string) bool {
	name := path.Base(file)
	switch extension := path.Ext(name); {
	case listed(toolFiles, name), listed(compiledExtensions, extension):
		return true
	case extension != "" && extension != ".test" && extension != ".out":
		return false
	}
	magic, _ := head(file, 4) // an unreadable file is not known to be compiled
	return magic == "\x7fELF" || magic == "\xcf\xfa\xed\xfe"
}

// isPrecious reports whether a file is the only copy even in a build's folder.
func isPrecious(file string) bool {
	name := strings.ToLower(path.Base(file))
	return listed(databaseExtensions, path.Ext(name)) || isEnvFile(name)
}
