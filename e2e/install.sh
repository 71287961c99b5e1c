#!/usr/bin/env bash
# Installs the agents that the end-to-end tests drive into .tools/. Needs npm.
set -euo pipefail
cd "$(dirname "$0")/.."

claude_version=2.1.358

# The package for this platform holds the whole program, so no install script runs.
package=@anthropic-ai/claude-code-$(node -p 'process.platform + "-" + process.arch')
npm install --prefix .tools/claude --save-exact --ignore-scripts --no-audit --no-fund "$package@$claude_version"
mkdir -p .tools/bin
ln -sf "../claude/node_modules/$package/claude" .tools/bin/claude
