#!/usr/bin/env bash
# Prints the version of the repository here, as Go would name it: the tag, or else a
# pseudo-version that ends in the commit, then +dirty if the tree differs from it.
# With --debian, prints the same in a form that dpkg sorts as Go does.
set -euo pipefail

# newest FILTER prints the highest version among the tags that the filter finds for HEAD.
newest() {
	git -c versionsort.suffix=- tag --no-column --sort=-version:refname "$1" HEAD |
		awk '!found && /^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$/ { found = 1; print }'
}

version=$(newest --points-at)
if [[ -z $version ]]; then
	last=$(newest --merged)
	case $last in
	"") version=v0.0.0- ;;
	*-*) version=$last.0. ;;
	*) version=${last%.*}.$((${last##*.} + 1))-0. ;;
	esac
	commit=$(git rev-parse HEAD)
	version+=$(TZ=UTC git log -1 --no-show-signature --format=%cd --date=format-local:%Y%m%d%H%M%S)-${commit:0:12}
fi
changes=$(git status --porcelain --untracked-files=normal)
version+=${changes:++dirty}

if [[ ${1-} == --debian ]]; then
	# "~" sorts before the release that it leads up to, and "-" would start a Debian revision.
	sed 's/^v//; s/-/~/; s/-/./g' <<<"$version"
else
	echo "$version"
fi
