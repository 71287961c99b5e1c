package policy

import (
	"os"
	"path"
	"strings"
)

// The built-in places, as lists of paths parted by white space. A ? stands for a
// space in a name. They are constants so that they cost nothing at start-up.
const (
	homeSecrets = `.ssh .gnupg .password-store .aws .azure .kube/config .oci .config/gcloud .config/doctl .config/hcloud
		.config/gh/hosts.yml .config/glab-cli/config.yml .config/hub .git-credentials .config/git/credentials
		.netrc _netrc .authinfo .pgpass .my.cnf .mylogin.cnf .s3cfg .boto .config/rclone/rclone.conf
		.docker/config.json .config/containers/auth.json .npmrc .yarnrc.yml .pypirc .config/pypoetry/auth.toml
		.cargo/credentials .cargo/credentials.toml .gem/credentials .local/share/gem/credentials
		.m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .composer/auth.json .config/composer/auth.json
		.nuget/NuGet/NuGet.Config .hex/hex.config .terraform.d/credentials.tfrc.json .terraformrc .pulumi/credentials.json
		.vault-token .config/op .config/sops/age .fly/config.yml .config/.wrangler/config .wrangler/config
		.config/stripe .cache/huggingface/token .local/share/keyrings Library/Keychains
		.bash_history .zsh_history .local/share/fish/fish_history .psql_history .mysql_history
		.mozilla/firefox .config/google-chrome .config/chromium Library/Cookies
		Library/Application?Support/Google/Chrome Library/Application?Support/Firefox
		.claude/.credentials.json .codex/auth.json .codex/.credentials.json .pi/agent/auth.json .pi/agent/mcp-auth.json
		.gemini/oauth_creds.json .gemini/.env .gemini/gemini-credentials.json .gemini/mcp-oauth-tokens.json
		.local/share/opencode/auth.json .local/share/opencode/mcp-auth.json .local/share/opencode/opencode.db
		.local/share/opencode/opencode.db-wal .local/share/opencode/opencode.db-shm .config/github-copilot`
	systemSecrets = `/etc/shadow /etc/gshadow /etc/master.passwd /etc/ssl/private /etc/kubernetes /etc/rancher/k3s/k3s.yaml
		/etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key /run/secrets /var/run/secrets`
	// stateSecrets lie in stile's state folder. Undo points hold copies of project secrets.
	stateSecrets = `token store undo team.v1/connection.json`
	// anyonesSecrets are secrets under whichever folder they are found.
	anyonesSecrets = `.ssh .gnupg .aws/credentials .config/gcloud .git-credentials .netrc .pypirc .pgpass`

	homeProtected = `.profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .inputrc
		.zshenv .zprofile .zshrc .zlogin .zlogout .cshrc .tcshrc .kshrc .config/fish .config/environment.d .pam_environment
		.config/autostart .config/systemd Library/LaunchAgents Documents/PowerShell Documents/WindowsPowerShell
		.gitconfig .config/git/config .config/stile .local/state/stile
		.claude.json .claude/plugins .claude/shell-snapshots .config/opencode .cache/opencode
		.pi/agent/settings.json .pi/agent/extensions .pi/agent/models.json .pi/agent/mcp.json .pi/agent/trust.json .pi/agent/npm .pi/agent/git
		.gemini/extensions .gemini/trustedFolders.json
		.codex/sessions .codex/shell_snapshots .codex/tmp .codex/plugins .codex/.env .codex/managed_config.toml`
	systemProtected = `/etc/claude-code /etc/codex /etc/gemini-cli /etc/opencode
		/Library/Application?Support/ClaudeCode /Library/Application?Support/GeminiCli /Library/Application?Support/opencode`
	// hostSettings are protected in home and in any project.
	hostSettings = `.stile.toml .mcp.json .claude/settings.json .claude/settings.local.json .claude/hooks
		.codex/config.toml .codex/hooks.json .codex/rules .gemini/settings.json .gemini/.env .gemini/policies
		.pi/settings.json .pi/extensions .pi/mcp.json .pi/npm .pi/git
		opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc .opencode/plugin .opencode/plugins
		.opencode/tool .opencode/tools .opencode/package.json .opencode/node_modules`
	// gitSettings make git run code, so they are protected even in temp.
	gitSettings = `.git/config .git/config.worktree .git/hooks`

	ciFiles = `.github/workflows .github/actions .gitlab-ci.yml .circleci .buildkite .woodpecker .forgejo/workflows
		.gitea/workflows .travis.yml .drone.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml`
	skillFolders = `.claude/skills .claude/commands .claude/agents .agents/skills .codex/skills .gemini/commands .gemini/skills .gemini/agents
		.pi/skills .pi/prompts .opencode/skills .opencode/command .opencode/commands .opencode/agent .opencode/agents`
	// hostNotes are the hosts' plan and memory folders, under home.
	hostNotes = hostPlans + ` .claude/projects/*/memory .claude/agent-memory .codex/memories .gemini/tmp/*/memory`
	hostPlans = `.claude/plans .gemini/tmp/*/plans .local/share/opencode/plans`

	systemTrees = `/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /sbin /srv /sys /usr /var
		/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/local /usr/share /var/lib
		/Applications /Library /System /Users /Volumes /private C:/Windows C:/Windows/System32 C:/Users C:/Program?Files`
	rawDisks = `/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/md* /dev/dm-* /dev/disk* /dev/rdisk*
		/dev/mapper/* /dev/root /dev/mem /dev/kmem /dev/port /proc/kcore /proc/sysrq-trigger`
)

// under returns each path of a list, put under dir.
func under(dir, list string) []string {
	paths := strings.Fields(list)
	for i, p := range paths {
		paths[i] = dir + strings.ReplaceAll(p, "?", " ")
	}
	return paths
}

// movers are the variables that move a folder out of home. In each entry, what
// follows the variable's value stands for what follows the = under home.
const movers = `CLAUDE_CONFIG_DIR/=.claude/ CLAUDE_CONFIG_DIR/.claude.json=.claude.json CODEX_HOME/=.codex/ GEMINI_CLI_HOME/.gemini/=.gemini/
	PI_CODING_AGENT_DIR/=.pi/agent/ OPENCODE_CONFIG_DIR=.config/opencode OPENCODE_CONFIG=opencode.jsonc
	XDG_CONFIG_HOME/=.config/ XDG_DATA_HOME/=.local/share/`

// underHome returns each path of a list under home, and also where a variable has moved it.
func (pl *Places) underHome(list string) []string {
	home := pl.sys.Home + "/"
	paths := under(home, list)
	usual := paths
	for mover := range strings.FieldsSeq(movers) {
		to, from, _ := strings.Cut(mover, "=")
		variable, _, _ := strings.Cut(to, "/")
		dir := pl.sys.Expand(os.Getenv(variable))
		if !pl.sys.IsAbs(dir) {
			continue
		}
		for _, p := range usual {
			if rest, ok := strings.CutPrefix(p, home+from); ok {
				if moved := pl.sys.Abs("/", dir+to[len(variable):]+rest); moved != p {
					paths = append(paths, moved)
				}
			}
		}
	}
	return paths
}

// ancestorIn returns p or the folder above it whose last components are in the list.
func (pl *Places) ancestorIn(list, p string) (string, bool) {
	key := pl.sys.Key(p) + "/"
	for tail := range strings.FieldsSeq(list) {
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
func (pl *Places) inListed(dir, list, p string) bool {
	rel, ok := pl.sys.Rel(p, dir)
	for ; ok && rel != "" && rel != "."; rel = path.Dir(rel) {
		for glob := range strings.FieldsSeq(list) {
			if matched, _ := path.Match(pl.sys.Key(glob), pl.sys.Key(rel)); matched {
				return true
			}
		}
	}
	return false
}
