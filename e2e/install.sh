#!/usr/bin/env bash
# Installs the agents that the end-to-end tests drive into .tools/, and the
# system's programs that they need from Debian if one is missing. Needs npm and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

platform=$(node -p 'process.platform + "-" + process.arch')

# agent NAME PROGRAM PACKAGE installs a package in .tools/NAME, where ./NAME then runs
# its PROGRAM. Each package holds the whole program, so no install script runs.
agent() {
	npm install --prefix ".tools/$1" --loglevel error --save-exact --ignore-scripts --no-audit --no-fund "$3"
	ln -sf "$(realpath --relative-to ".tools/$1" .tools/"$1"/node_modules/$2)" ".tools/$1/$1"
}

# pi needs this version of Node.
if node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 100 + +b >= 2219 ? 0 : 1)'; then
	mkdir -p .tools/node
	cp "$(node -p process.execPath)" .tools/node/node
elif [[ ! -x .tools/node/node ]]; then
	micromamba create --yes --quiet --prefix "$PWD/.tools/node" --channel conda-forge nodejs=22
	ln -s bin/node .tools/node/node
fi

[[ -x .tools/llama/bin/llama-server ]] || micromamba create --yes --quiet --prefix "$PWD/.tools/llama" --channel conda-forge 'llama.cpp=9222=cpu*'

# Hooks in the configuration, and aliases in a section of their own, need a recent git.
[[ -x .tools/git/bin/git ]] || micromamba create --yes --quiet --prefix "$PWD/.tools/git" --channel conda-forge 'git>=2.55'
ln -sf bin/git .tools/git/git

agent claude "@anthropic-ai/claude-code-$platform/claude" "@anthropic-ai/claude-code-$platform@2.1.358"
agent codex "@openai/codex/vendor/*/bin/codex" "@openai/codex@0.177.3-$platform"
agent copilot "@github/copilot-$platform/copilot" "@github/copilot-$platform@1.0.102"
agent gemini .bin/gemini @google/gemini-cli@0.72.0
agent opencode "opencode-$platform/bin/opencode" "opencode-$platform@1.19.5"
agent pi .bin/pi @earendil-works/pi-coding-agent@1.10.0
agent playwright-mcp .bin/playwright-mcp @playwright/mcp@0.0.86
agent filesystem-mcp .bin/mcp-server-filesystem @modelcontextprotocol/server-filesystem@2026.8.31
npm install --prefix .tools/sdk --save-exact --ignore-scripts --omit optional --no-audit --no-fund @anthropic-ai/claude-agent-sdk@0.3.358

# The tests run as an ordinary user, who finds only the system's programs.
if ! PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin hash bwrap chromium curl dpkg-deb lsof make man pgbouncer pkill python3 socat tmux zsh \
	bzip2 file gcc jq openssl patch sqlite3 unzip xxd xz zip zstd 2>/dev/null ||
	! /usr/bin/python3 -c 'import flask, psycopg2, pytest' 2>/dev/null ||
	! { command -v pg_ctl || compgen -G "/usr/lib/postgresql/*/bin/pg_ctl"; } >/dev/null; then
	if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
		echo "The tests need bubblewrap, chromium, curl, dpkg, lsof, make, man, pgbouncer, postgresql, procps, socat, tmux, zsh, bzip2, file, gcc, jq, openssl, patch, sqlite3, unzip, xxd, xz, zip, zstd, and python3 with flask, psycopg2 and pytest from your system's packages: install them and run this again." >&2
		exit 1
	fi
	apt-get update
	DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends bubblewrap chromium curl fonts-liberation lsof make man-db pgbouncer postgresql procps \
		python3 python3-flask python3-psycopg2 python3-pytest socat tmux zsh \
		bzip2 file gcc jq libc6-dev openssl patch sqlite3 unzip xxd xz-utils zip zstd
fi
