#!/usr/bin/env bash
# Prints the licences of the Go modules that are linked into the given packages,
# for the platform that GOOS and GOARCH name. Fails if a module has none.
set -euo pipefail
shopt -s nullglob nocaseglob
export LC_ALL=C

# notices TITLE FOLDER prints those that lie directly in the folder.
notices() {
	local file
	for file in "$2"/{licen[cs]e,copying,notice,patents}*; do
		if [[ -f $file && $file != *.go ]]; then
			printf '\n==== %s: %s ====\n\n' "$1" "${file##*/}"
			cat "$file"
		fi
	done
}

# licence TITLE FOLDER does the same, and fails if there is none.
licence() {
	if ! notices "$@" | grep ''; then
		echo "$1 has no licence file in $2." >&2
		exit 1
	fi
}

echo "stile includes the following software, each under its own terms."
licence "Go $(go env GOVERSION)" "$(go env GOROOT)"

# Code that was copied into a module keeps its own licence, so each folder from a
# linked package up to the module's top is searched.
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}' "$@" |
	while IFS='|' read -r module top folder; do
		echo "$module|$top|"
		while [[ $folder == "$top"/* ]]; do
			echo "$module|$top|${folder#"$top"/}"
			folder=${folder%/*}
		done
	done | sort -u |
	while IFS='|' read -r module top inner; do
		if [[ $inner ]]; then
			notices "$module, $inner" "$top/$inner"
		else
			licence "$module" "$top"
		fi
	done
