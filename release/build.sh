#!/usr/bin/env bash
# Builds a release of the working tree in dist/: an archive for each target, a .deb
# for each Linux target, and SHA256SUMS. The same tree and tools give the same bytes.
#
#	release/build.sh [OS/ARCH...]    # by default, all six
#
# Needs Go, git and GNU tar; zip for Windows, and dpkg-deb for Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

known=({linux,darwin,windows}/{amd64,arm64})
(($#)) || set -- "${known[@]}"
for target; do
	case $target in
	linux/amd64 | linux/arm64) packer=dpkg-deb ;;
	darwin/amd64 | darwin/arm64) packer=tar ;;
	windows/amd64 | windows/arm64) packer=zip ;;
	*)
		echo "$target is not a target: use any of ${known[*]}." >&2
		exit 2
		;;
	esac
	if ! command -v $packer >/dev/null; then
		echo "$target needs $packer, which is not installed." >&2
		exit 1
	fi
done

# The builder's own environment must not change the result.
export CGO_ENABLED=0 GOFLAGS="-trimpath -buildvcs=false -mod=readonly" GOWORK=off GOAMD64=v1 GOARM64=v8.0 LC_ALL=C TZ=UTC
unset GOOS GOARCH GOEXPERIMENT GOFIPS140 GZIP TAR_OPTIONS XZ_DEFAULTS XZ_OPT ZIP ZIPOPT
SOURCE_DATE_EPOCH=$(git log -1 --no-show-signature --format=%ct)
export SOURCE_DATE_EPOCH

version=$(release/version.sh)
debian_version=$(release/version.sh --debian)
ldflags="-s -w -X $(go list -m)/internal/sys/version.released=$version"
maintainer="The stile authors <maintainers@users.noreply.stile.example>"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/dist
mkdir "$out"

# normalise FOLDER rids its files of the checkout's modes and times.
normalise() {
	chmod -R u=rwX,go=rX,ug-s "$1"
	find "$1" -exec touch --date "@$SOURCE_DATE_EPOCH" {} +
}

# gather FOLDER puts in it all that the archive for GOOS and GOARCH holds.
gather() {
	local programs=(./cmd/stile ./cmd/stile-server)
	[[ $GOOS == windows ]] || programs+=(./cmd/stile-hook)
	go build -ldflags "$ldflags" -o "$1/" "${programs[@]}"
	release/notices.sh "${programs[@]}" >"$1/THIRD-PARTY-NOTICES"
	cp LICENSE README.md CHANGELOG.md "$1"
	mkdir "$1/docs"
	cp docs/*.md docs/*.png "$1/docs"
	normalise "$1"
}

# archive NAME packs the folder of that name.
archive() (
	cd "$work"
	if [[ $GOOS == windows ]]; then
		find "$1" | sort | zip --quiet -X -@ "$out/$1.zip"
	else
		tar --create --format=ustar --sort=name --owner=0 --group=0 --numeric-owner "$1" | gzip --no-name >"$out/$1.tar.gz"
	fi
)

# package FOLDER makes a .deb of the stile that was gathered in it.
package() {
	local root=$work/deb-$GOARCH
	local doc=$root/usr/share/doc/stile
	install -D --target-directory "$root/usr/bin" "$1/stile" "$1/stile-hook"
	if [[ ! -d $work/share ]]; then
		GOOS='' GOARCH='' go run -tags share -ldflags "$ldflags" ./cmd/stile "$work/share"
	fi
	cp -R "$work/share" "$root/usr"
	install -D -m 644 release/lintian-overrides "$root/usr/share/lintian/overrides/stile"

	mkdir -p "$doc"
	cp -R "$1/README.md" "$1/CHANGELOG.md" "$1/docs" "$doc"
	release/notices.sh ./cmd/stile >"$doc/THIRD-PARTY-NOTICES"
	printf '\nThe terms of the software that stile includes are in THIRD-PARTY-NOTICES.\n' | cat LICENSE - >"$doc/copyright"
	printf 'stile (%s) unstable; urgency=medium\n\n  * Built from %s.\n\n -- %s  %s\n' \
		"$debian_version" "$version" "$maintainer" "$(date --rfc-email --date "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
	gzip --best --no-name "$doc/changelog" "$root/usr/share/man/man1/stile.1"

	mkdir "$root/DEBIAN"
	(cd "$root" && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
	cat >"$root/DEBIAN/control" <<-END
		Package: stile
		Version: $debian_version
		Architecture: $GOARCH
		Maintainer: $maintainer
		Installed-Size: $(find "$root/usr" -type f -printf '%s\n' | awk '{ kib += int(($1 + 1023) / 1024) } END { print kib }')
		Depends: git
		Recommends: bubblewrap
		Section: devel
		Priority: optional
		Description: permission guard for coding agents
		 stile judges every tool call of a coding agent before it runs. What it proves
		 harmless runs with no prompt, and builds, tests and scripts run in a sandbox.
		 .
		 Each user turns it on with "stile install".
	END
	normalise "$root"
	dpkg-deb --root-owner-group -Zxz -z2 --build "$root" "$out/stile_${debian_version}_$GOARCH.deb" >/dev/null
}

for target in $(printf '%s\n' "$@" | sort -u); do
	echo "Building stile $version for $target" >&2
	export GOOS=${target%/*} GOARCH=${target#*/}
	name=stile_${version#v}_${GOOS}_$GOARCH
	gather "$work/$name"
	archive "$name"
	if [[ $GOOS == linux ]]; then
		package "$work/$name"
	fi
done

(cd "$out" && sha256sum stile_* >SHA256SUMS)
rm -rf dist
mv "$out" dist
ls dist/*
