#!/usr/bin/env bash
# Installs the agents that the end-to-end tests drive into .tools/, and
# bubblewrap, Chromium and Python from Debian if one is missing. Needs npm.
set -euo pipefail
cd "$(dirname "$0")/.."

claude_version=2.1.358

# The package for this platform holds the whole program, so no install script runs.
package=@anthropic-ai/claude-code-$(node -p 'process.platform + "-" + process.arch')
npm install --prefix .tools/claude --save-exact --ignore-scripts --no-audit --no-fund "$package@$claude_version"
mkdir -p .tools/bin
ln -sf "../claude/node_modules/$package/claude" .tools/bin/claude

# The tests run as an ordinary user, who finds only the system's programs.
if ! PATH=/usr/local/bin:/usr/bin:/bin hash bwrap chromium python3 2>/dev/null; then
	if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
		echo "The tests need bubblewrap, chromium and python3 from your system's packages: install them and run this again." >&2
		exit 1
	fi
	apt-get update
	DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends bubblewrap chromium fonts-liberation python3
fi
