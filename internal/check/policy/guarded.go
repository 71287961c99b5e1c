package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stile/stile/internal/sys/agentpaths"
)

// jjFolder holds the history and the settings of a Jujutsu repository.
const jjFolder = ".jj"

// The built-in places. Those of the coding agents come from package agentpaths.
var (
	agents = agentpaths.Merged()

	homeSecrets = append([]string{
		".ssh", ".gnupg", ".password-store", ".aws", ".azure", ".kube/config", ".oci", ".config/gcloud", ".config/doctl",
		".config/hcloud", ".config/gh/hosts.yml", ".config/glab-cli/config.yml", ".config/hub", ".git-credentials",
		".config/git/credentials", ".netrc", "_netrc", ".authinfo", ".pgpass", ".my.cnf", ".mylogin.cnf", ".s3cfg", ".boto",
		".config/rclone/rclone.conf", ".docker/config.json", ".config/containers/auth.json", ".npmrc", ".yarnrc.yml", ".pypirc",
		".config/pypoetry/auth.toml", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
		".local/share/gem/credentials", ".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties",
		".composer/auth.json", ".config/composer/auth.json", ".nuget/NuGet/NuGet.Config", ".hex/hex.config",
		".terraform.d/credentials.tfrc.json", ".terraformrc", ".pulumi/credentials.json", ".vault-token", ".config/op",
		".config/sops/age", ".fly/config.yml", ".config/.wrangler/config", ".wrangler/config", ".config/stripe",
		".cache/huggingface/token", ".local/share/keyrings", "Library/Keychains", ".bash_history", ".zsh_history",
		".local/share/fish/fish_history", ".psql_history", ".mysql_history", ".mozilla/firefox", ".config/google-chrome",
		".config/configstore/firebase-tools.json", ".config/netlify", ".local/share/com.vercel.cli", ".railway/config.json", ".supabase/access-token",
		".config/helm/registry", ".config/argocd", ".databrickscfg", ".snowflake", ".sentryclirc", ".pg_service.conf", ".config/github-copilot",
		".mcp-auth", ".codeium/windsurf/mcp_config.json", ".kiro/settings/mcp.json",
		".config/chromium", "Library/Cookies", "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox",
		".config/BraveSoftware", ".config/microsoft-edge", ".cloudflared", ".expo/state.json", ".subversion/auth", ".rediscli_history",
	}, agents.Secrets...)
	systemSecrets = []string{
		"/etc/shadow", "/etc/gshadow", "/etc/master.passwd", "/etc/ssl/private", "/etc/kubernetes", "/etc/rancher/k3s/k3s.yaml",
		"/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key", "/etc/ssh/ssh_host_ed25519_key", "/run/secrets", "/var/run/secrets",
		"/etc/wireguard", "/etc/mysql/debian.cnf", "/etc/krb5.keytab", "/etc/NetworkManager/system-connections",
	}
	// stateSecrets lie in stile's state folder. Undo points hold copies of project secrets.
	stateSecrets = []string{"token", "store", "undo", "team.v1/connection.json"}
	// anyonesSecrets are secrets under whichever folder they are found.
	anyonesSecrets = []string{".ssh", ".gnupg", ".aws/credentials", ".config/gcloud", ".git-credentials", ".netrc", ".pypirc", ".pgpass"}

	homeProtected = append([]string{
		".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".inputrc", ".zshenv", ".zprofile",
		".zshrc", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc", ".config/fish", ".config/zsh", ".config/environment.d", ".pam_environment",
		".config/autostart", ".config/systemd", "Library/LaunchAgents", ".config/powershell",
		".gitconfig", ".config/git/config", ".jjconfig.toml", ".config/jj", ".config/stile", ".local/state/stile",
	}, agents.Protected...)
	// hostSettings are protected in home and in any project.
	hostSettings = append([]string{".stile.toml"}, agents.Settings...)
	// gitSettings make git run code, so they are protected even in temp.
	gitSettings = []string{".git/config", ".git/config.worktree", ".git/hooks"}
	// hostNotes are the hosts' plan and memory folders, under home.
	hostNotes = slices.Concat(agents.Plans, agents.Memories)

	ciFiles = []string{
		".github/workflows", ".github/actions", ".gitlab-ci.yml", ".circleci", ".buildkite", ".woodpecker", ".forgejo/workflows",
		".gitea/workflows", ".travis.yml", ".drone.yml", "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml",
	}
	systemTrees = []string{
		"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib32", "/lib64", "/opt", "/proc", "/root", "/sbin", "/srv", "/sys", "/usr",
		"/var", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/local", "/usr/share", "/var/lib", "/Applications", "/Library",
		"/System", "/Users", "/Volumes", "/private", "C:/Windows", "C:/Windows/System32", "C:/Users", "C:/Program Files",
	}
	rawDisks = []string{
		"/dev/sd*", "/dev/hd*", "/dev/vd*", "/dev/xvd*", "/dev/nvme*", "/dev/mmcblk*", "/dev/md*", "/dev/dm-*", "/dev/disk*",
		"/dev/rdisk*", "/dev/mapper/*", "/dev/root", "/dev/mem", "/dev/kmem", "/dev/port", "/proc/kcore", "/proc/sysrq-trigger",
	}

	moves = append(slices.Clone(agents.Moves),
		agentpaths.Move{Variable: "XDG_DATA_HOME", To: "/", From: ".local/share/"},
		agentpaths.Move{Variable: "ZDOTDIR", To: "/.z", From: ".z"},
		agentpaths.Move{Variable: "CARGO_HOME", From: ".cargo"},
		agentpaths.Move{Variable: "GRADLE_USER_HOME", From: ".gradle"},
		agentpaths.Move{Variable: "DOCKER_CONFIG", From: ".docker"},
		agentpaths.Move{Variable: "GNUPGHOME", From: ".gnupg"},
		agentpaths.Move{Variable: "GH_CONFIG_DIR", From: ".config/gh"},
		agentpaths.Move{Variable: "CLOUDSDK_CONFIG", From: ".config/gcloud"},
		agentpaths.Move{Variable: "AZURE_CONFIG_DIR", From: ".azure"},
		agentpaths.Move{Variable: "AWS_SHARED_CREDENTIALS_FILE", From: ".aws"},
		agentpaths.Move{Variable: "KUBECONFIG", From: ".kube/config"},
		agentpaths.Move{Variable: "NETRC", From: ".netrc"},
		agentpaths.Move{Variable: "PGPASSFILE", From: ".pgpass"},
		agentpaths.Move{Variable: "NPM_CONFIG_USERCONFIG", From: ".npmrc"},
		agentpaths.Move{Variable: "GIT_CONFIG_GLOBAL", From: ".gitconfig"})
)

// under returns each path of a list, put under dir.
func under(dir string, list []string) []string {
	paths := make([]string, len(list))
	for i, p := range list {
		paths[i] = dir + p
	}
	return paths
}

// underHome returns each path of a list under home, and also where a variable has moved it.
func (pl *Places) underHome(list []string) []string {
	home := pl.sys.Home + "/"
	paths := under(home, list)
	for _, move := range moves {
		for _, dir := range filepath.SplitList(os.Getenv(move.Variable)) {
			if dir = pl.sys.Expand(dir); !pl.sys.IsAbs(dir) || pl.sys.IsStream(dir) {
				continue
			}
			for _, p := range list {
				if rest, ok := strings.CutPrefix(p, move.From); ok {
					if moved := pl.sys.Abs("/", dir+move.To+rest); moved != home+p {
						paths = append(paths, moved)
					}
				}
			}
		}
	}
	return paths
}

// ancestorIn returns p or the folder above it whose last components are in the list.
func (pl *Places) ancestorIn(list []string, p string) (string, bool) {
	key := pl.sys.Key(p) + "/"
	for _, tail := range list {
		if !strings.Contains(key, pl.sys.Key(tail)) {
			continue
		}
		for at := p; at != pl.sys.Dir(at); at = pl.sys.Dir(at) {
			if strings.HasSuffix(pl.sys.Key(at), "/"+pl.sys.Key(tail)) {
				return at, true
			}
		}
	}
	return "", false
}

// inListed reports whether p is, or lies under, a match of a glob in the list, taken from dir.
func (pl *Places) inListed(dir string, list []string, p string) bool {
	rel, ok := pl.sys.Rel(p, dir)
	for ; ok && rel != "" && rel != "."; rel = path.Dir(rel) {
		for _, glob := range list {
			if matched, _ := path.Match(pl.sys.Key(glob), pl.sys.Key(rel)); matched {
				return true
			}
		}
	}
	return false
}
