package analyze

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/check/analyze/catalog"
	"github.com/stile/stile/internal/check/analyze/shell"
	"github.com/stile/stile/internal/effect"
	"github.com/stile/stile/internal/sys/paths"
)

// The folders whose programs are taken to be what their names say.
var (
	systemFolders = []string{
		"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/usr/local/*/bin",
		"/usr/lib/*/bin", "/snap/bin", "/opt/*/bin", "/opt/homebrew/sbin", "/home/linuxbrew/.linuxbrew/bin",
		"/nix/store/*/bin", "/run/current-system/sw/bin", "/Library/Developer/*/bin", "/Applications/Xcode.app/*/bin",
		"C:/Program?Files/*", "C:/Windows/System32",
	}
	// toolchainFolders are under home.
	toolchainFolders = []string{
		".local/bin", ".cargo/bin", ".rustup/*/bin", "go/bin", "sdk/*/bin", ".bun/bin", ".deno/bin", ".dotnet",
		".dotnet/tools", ".nvm/*/bin", ".volta/bin", ".npm-global/bin", ".yarn/bin", ".local/share/pnpm", "Library/pnpm",
		".pyenv/shims", ".pyenv/*/bin", ".rbenv/shims", ".rbenv/*/bin", ".asdf/shims", ".asdf/*/bin",
		".local/share/mise/shims", ".local/share/mise/*/bin", ".sdkman/*/bin", ".nix-profile/bin",
	}
	// dependencyFolders and projectWrappers are in the workspace.
	dependencyFolders = []string{
		"*/node_modules/.bin", "*/vendor/bin", "*/*venv*/bin", "*/env/bin", "*/*venv*/Scripts",
	}
	projectWrappers = []string{
		"*/gradlew", "*/mvnw", "*/manage.py", "*/artisan", "*/bin/rails", "*/bin/rake", "*/bin/bundle", "*/bin/rspec",
		"*/bin/rubocop", "*/bin/phpunit",
	}
)

// The files that a project's tools may run, and the folders in which they do not look.
var (
	codeFiles = []string{
		"*.go", "*.rs", "*.py", "*.pth", "*.rb", "*.php", "*.java", "*.kt", "*.kts", "*.gradle", "*.cs", "*.c", "*.cc",
		"*.cpp", "*.swift", "*.ex", "*.exs", "*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.sh", "*.mk",
		"*.cmake", "CMakeLists.txt", "Rakefile", "Gemfile", "pom.xml", "*.csproj",
	}
	dataFolders = []string{"*/testdata/*", "*/fixtures/*", "*/data/*", "*/public/*", "*/static/*", "*/assets/*"}
)

// catalogName returns the name by which the catalog may be asked about a program.
func (a *analysis) catalogName(dir, program string) (string, bool) {
	name := path.Base(program)
	if a.System.OS == paths.Windows {
		name = strings.TrimSuffix(strings.ToLower(path.Base(a.System.Join("/", program))), ".exe")
	}
	if !strings.ContainsAny(program, `/\`) {
		return name, true
	}
	if dir == "" && !a.System.IsAbs(program) {
		return "", false
	}
	file := a.System.Join(dir, program)
	through, _ := path.Split(file) // path.Dir would clean away a ".." that follows a link
	folder := a.resolveDir("", effect.Literal(through))
	file = a.System.Abs("/", file)
	known := a.isProgramFolder(dir, path.Dir(program)) && folder == a.resolveDir(dir, effect.Literal(path.Dir(program))) ||
		a.inWorkspace(folder) && effect.WildcardAny(file, projectWrappers...)
	return name, known && !a.disk.rewritten(path.Join(folder, path.Base(file)))
}

func (a *analysis) isProgramFolder(dir, folder string) bool {
	resolved := a.resolveDir(dir, effect.Literal(folder))
	if resolved == "" {
		return false
	}
	written := a.System.Abs(dir, folder)
	if a.inWorkspace(resolved) {
		return effect.WildcardAny(written, dependencyFolders...)
	}
	inHome, _ := a.System.Rel(written, a.System.Home)
	return !hasDotDot(folder) && (effect.WildcardAny(strings.ReplaceAll(written, " ", "?"), systemFolders...) ||
		effect.WildcardAny(inHome, toolchainFolders...))
}

// hasUntrustedPath reports whether the call has put a folder on PATH in which a familiar name may be
// another program.
func (a *analysis) hasUntrustedPath(cmd shell.Command) bool {
	for _, v := range slices.Backward(cmd.Env) {
		if v.Name == "PATH" {
			return !v.Value.Known() || slices.ContainsFunc(strings.Split(v.Value.Text, ":"), func(folder string) bool {
				return folder == "" || !a.isProgramFolder(cmd.Dir, folder) || len(a.disk.at(a.System.Abs(cmd.Dir, folder)).made) > 0
			})
		}
	}
	return false
}

// isInWorkspace reports whether a known program's file may be one of the workspace's: by its
// path, by the PATH that the call sets, or by the agent's own, as in an active virtual environment.
func (a *analysis) isInWorkspace(cmd shell.Command) bool {
	program := cmd.Words[0].Text
	inWorkspace := func(folder string) bool {
		return a.inWorkspace(a.resolveDir(cmd.Dir, effect.Literal(cmp.Or(folder, "."))))
	}
	if folder, _ := path.Split(program); folder != "" {
		return inWorkspace(folder)
	}
	setsPath := slices.ContainsFunc(cmd.Env, func(v effect.Var) bool {
		return v.Name == "PATH" && slices.ContainsFunc(strings.Split(v.Value.Text, ":"), inWorkspace)
	})
	return setsPath || slices.ContainsFunc(a.localPath(), func(folder string) bool {
		return a.disk.stat(a.System.Abs(cmd.Dir, path.Join(folder, program))) != nil
	})
}

// localPath returns the folders on the agent's PATH that are relative, or in the workspace.
func (a *analysis) localPath() []string {
	if a.pathFolders == nil {
		a.pathFolders = slices.DeleteFunc(append([]string{}, filepath.SplitList(os.Getenv("PATH"))...), func(folder string) bool {
			return a.System.IsAbs(folder) && !a.inWorkspace(a.System.Real(folder))
		})
	}
	return a.pathFolders
}

func (a *analysis) reportChangeable(at shell.Site) {
	a.Report(at, effect.Effect{Kind: effect.Run, Rule: effect.RunKnown, Changeable: true})
}

// writtenPrograms returns the programs of that name that the call has put among the
// project's dependencies, which a runner or an active environment finds first.
func (a *analysis) writtenPrograms(name string) (files []string) {
	for _, file := range a.disk.programs {
		if a.budget.Spend(shell.CostLookup) && path.Base(file) == name && a.disk.rewritten(file) {
			files = append(files, file)
		}
	}
	return slices.Compact(files)
}

// checkTampering applies the tampering rules of the installed stile to a copy of it in an unusual folder.
func (a *analysis) checkTampering(cmd shell.Command) {
	for _, e := range a.catalog.Explain(catalog.Command{Name: "stile", Args: cmd.Words[1:], Dir: cmd.Dir}).Findings {
		if e.Rule == effect.GuardTamper {
			a.reportFinding(cmd.Site, e)
		}
	}
}

// checkFetchedCode reports downloaded code that a project's tool may pick up in dir.
func (a *analysis) checkFetchedCode(at shell.Site, dir string) {
	for _, v := range a.disk.versions {
		if !a.disk.holdsFetched || !a.budget.Spend(shell.CostItem) {
			return
		}
		if !a.inWorkspace(v.path) || !effect.Opaque(a.disk.origin(v.path)).FetchedOrDecoded() {
			continue
		}
		rel, below := a.System.Rel(v.path, dir)
		code := effect.WildcardAny(path.Base(rel), codeFiles...) || v.tree != nil
		if a.System.Within(dir, v.path) || below && code && !effect.WildcardAny("/"+rel+"/", dataFolders...) {
			a.report(at, effect.RunHidden, "run the project's tools over "+path.Base(v.path)+", which the call downloads or decodes")
		}
	}
}

// frameworkCommand turns "python manage.py …" and "php artisan …" into the framework's own command.
func frameworkCommand(name string, args []effect.Value) (string, []effect.Value) {
	if len(args) > 0 && (effect.WildcardAny(name, "python", "python3", "python3.*") && slices.Contains([]string{"manage.py", "./manage.py"}, args[0].Text) ||
		name == "php" && slices.Contains([]string{"artisan", "./artisan"}, args[0].Text)) {
		name, args = path.Base(args[0].Text), args[1:]
	}
	if name == "manage.py" {
		name = "django-admin"
	}
	return name, args
}

// installed reports whether the project has a package's program of that name.
func (a *analysis) installed(dir, name string) bool {
	for ; dir != "" && a.inWorkspace(dir); dir = a.System.Dir(dir) {
		if a.disk.stat(dir+"/node_modules/.bin/"+name) != nil || a.disk.stat(dir+"/.venv/bin/"+name) != nil {
			return true
		}
	}
	return false
}
