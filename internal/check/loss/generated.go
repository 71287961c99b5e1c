package loss

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/paths"
)

// A name alone only makes it likely that something is a tool's output.
var (
	// toolFolders are named by a tool, and seldom by a person.
	toolFolders = []string{
		"node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".turbo",
		".parcel-cache", ".vite", ".docusaurus", ".nyc_output", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
		".hypothesis", ".tox", ".nox", ".eggs", "htmlcov", ".gradle", ".dart_tool", ".zig-cache", "zig-out", ".stack-work",
		"dist-newstyle", ".elixir_ls", "CMakeFiles", "DerivedData",
	}
	// outputFolders are likely output where git ignores them.
	outputFolders = []string{
		"build", "_build", ".build", "dist", "out", ".output", "target", "obj", "coverage", ".cache", "Pods", ".venv", "venv",
		"_site", "generated", "gen", "storybook-static", "playwright-report", "test-results", "TestResults",
	}
	// ambiguousFolders hold source as often as output, so they must also lie at the top of a project.
	ambiguousFolders = []string{"bin", "lib", "esm", "cjs", "vendor", "deps", "site"}
	// manifests mark the top of a project.
	manifests = []string{
		"package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts",
		"CMakeLists.txt", "Makefile", "composer.json", "Gemfile", "mix.exs", "mkdocs.yml", "obj/project.assets.json",
	}

	toolFiles = []string{
		".DS_Store", "Thumbs.db", ".eslintcache", ".coverage", "coverage.out", "cover.out", "npm-debug.log", "yarn-error.log",
	}
	toolExtensions = []string{".pyc", ".pyo", ".o", ".class", ".tsbuildinfo", ".gcda", ".gcno", ".coverprofile"}
	// outputExtensions are likely output where git ignores them.
	outputExtensions = []string{
		".a", ".so", ".dylib", ".dll", ".exe", ".lib", ".pdb", ".jar", ".war", ".whl", ".wasm", ".map", ".d", ".beam", ".node",
	}

	databaseExtensions = []string{".db", ".sqlite", ".sqlite3", ".duckdb", ".rdb", ".mdb", ".db-wal", ".sqlite-wal"}
)

// toolEvidence proves that a tool of the project fills a folder: the folder has
// one of the names, and one of the markers is there. Markers are relative to it.
var toolEvidence = [...]struct{ names, markers []string }{
	{[]string{"node_modules"}, []string{"../package.json", "../deno.json", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}},
	{[]string{"bower_components"}, []string{"../bower.json"}},
	{[]string{
		".pnpm-store", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".angular", ".turbo", ".parcel-cache", ".vite",
		".docusaurus",
	}, []string{"../package.json"}},
	{[]string{"site-packages"}, []string{"../../../pyvenv.cfg", "../../pyvenv.cfg"}},
	{[]string{"vendor"}, []string{"modules.txt", "composer/installed.json"}},
	{[]string{"Pods"}, []string{"Manifest.lock"}},
	{[]string{"target"}, []string{"../Cargo.toml", "../pom.xml", "../build.sbt"}},
	{[]string{"build", ".gradle"}, []string{"../build.gradle", "../build.gradle.kts", "../settings.gradle", "../settings.gradle.kts"}},
	{[]string{"build", ".dart_tool"}, []string{"../pubspec.yaml"}},
	{[]string{"_build", "deps", ".elixir_ls"}, []string{"../mix.exs"}},
	{[]string{"_build"}, []string{"../dune-project"}},
	{[]string{".build"}, []string{"../Package.swift"}},
	{[]string{".zig-cache", "zig-out"}, []string{"../build.zig"}},
	{[]string{".stack-work"}, []string{"../stack.yaml"}},
	{[]string{"dist-newstyle"}, []string{"cache/plan.json"}},
	{[]string{"obj"}, []string{"project.assets.json"}},
	{[]string{"CMakeFiles"}, []string{"../cmake_install.cmake"}},
	{[]string{"DerivedData"}, []string{"ModuleCache.noindex"}},
}

// The entries that say what a folder is, whatever its name.
const (
	cacheTag    = "CACHEDIR.TAG" // https://bford.info/cachedir/
	condaMarker = "conda-meta"
	venvMarker  = "pyvenv.cfg"
)

// folderClass says what the untracked files in a folder are worth, going by that
// folder alone. Holds reports whether the folder has an entry of a name.
func (t *workingTree) folderClass(dir string, holds func(name string) bool) Class {
	name := path.Base(dir)
	everyday := slices.Contains(outputFolders, name) || slices.Contains(ambiguousFolders, name) || strings.HasPrefix(name, "cmake-build-")
	switch {
	case holds(cacheTag) && isCacheTag(dir+"/"+cacheTag), holds(condaMarker) && exists(dir+"/"+condaMarker+"/history"):
		return Disposable
	case everyday && t.ignores(dir) && hasToolEvidence(dir), !everyday && hasToolEvidence(dir):
		return Disposable
	case hasToolName(name), holds(venvMarker): // people do keep scripts in a virtual environment
		return Derived
	case !everyday || !t.ignores(dir):
		return Unique
	case slices.Contains(ambiguousFolders, name) && path.Dir(dir) != t.Top && !hasAny(path.Dir(dir), manifests):
		return Unique
	}
	return Derived
}

// fileClass says what an untracked regular file is worth, going by that file alone.
func (t *workingTree) fileClass(file string) Class {
	name := path.Base(file)
	extension := path.Ext(name)
	switch {
	case slices.Contains(toolFiles, name), name == ".git": // such a file only points at the history
		return Derived
	case slices.Contains(toolExtensions, extension), slices.Contains(outputExtensions, extension) && t.ignores(file):
		if isCompiled(file) {
			return Disposable
		}
		return Derived
	case (extension == "" || slices.Contains([]string{".test", ".out", ".obj", ".rlib"}, extension)) && isCompiled(file):
		return Disposable
	}
	return Unique
}

// ignores reports whether git ignores a path. With no repository to ask, only a
// project's usual output folders count.
func (t *workingTree) ignores(name string) bool {
	for ; len(name) > len(t.Top); name = path.Dir(name) {
		if t.status.Ignored[name] || t.Dir == "" && slices.Contains([]string{"build", "dist", "target"}, path.Base(name)) && hasAny(path.Dir(name), manifests) {
			return true
		}
	}
	return false
}

func hasToolName(name string) bool {
	return slices.Contains(toolFolders, name) || strings.HasSuffix(name, ".egg-info")
}

// HoldsOthersCode reports whether a folder looks like a tool's, whose keys are other people's test data.
func HoldsOthersCode(dir string) bool {
	name := path.Base(dir)
	return hasToolName(name) || strings.Contains(name, "env") && exists(dir+"/"+venvMarker)
}

func hasToolEvidence(dir string) bool {
	name := path.Base(dir)
	if name == "__pycache__" {
		entries, err := os.ReadDir(paths.Native(dir))
		return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return path.Ext(entry.Name()) != ".pyc" })
	}
	for _, tool := range toolEvidence {
		if slices.Contains(tool.names, name) && hasAny(dir, tool.markers) {
			return true
		}
	}
	return false
}

func hasAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return exists(path.Join(dir, name)) })
}

func isCacheTag(file string) bool {
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	text, _ := head(file, int64(len(signature))) // an unreadable tag proves nothing
	return text == signature
}

// isCompiled goes by the first bytes: ELF, Mach-O, a Java class, an archive of
// objects, WebAssembly, and for their extensions Windows' and Python's formats.
func isCompiled(file string) bool {
	magic, _ := head(file, 4) // an unreadable file is not known to be compiled
	switch magic {
	case "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<ar", "\x00asm":
		return true
	}
	switch path.Ext(file) {
	case ".exe", ".dll":
		return strings.HasPrefix(magic, "MZ")
	case ".obj":
		return slices.Contains([]string{"\x64\x86", "\x4c\x01", "\x64\xaa"}, magic[:min(2, len(magic))])
	case ".pyc", ".pyo":
		return len(magic) == 4 && magic[2:] == "\r\n" && magic[1] < ' '
	}
	return false
}

// isUserData reports whether a file is the only copy even in a build's folder.
func isUserData(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains(databaseExtensions, path.Ext(name)) || isEnvFile(name)
}
