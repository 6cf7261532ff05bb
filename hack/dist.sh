#!/usr/bin/env bash
# Packs programs that are built already into archives, with their checksums.
# Usage: dist.sh FOLDER VERSION OS/ARCH..., where FOLDER holds OS_ARCH/plumb.
set -euo pipefail
dist=$(cd "$1" && pwd) version=$2
shift 2
cd "$(dirname "${BASH_SOURCE[0]}")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

archives=()
for platform in "${@//\//_}"; do
	name=plumb_${version}_$platform
	mkdir "$stage/$name"
	cp -R "$dist/$platform/plumb" README.md config docs examples "$stage/$name"
	find "$stage/$name" -name '*.go' -delete
	chmod -R u=rwX,go=rX "$stage/$name"
	# Whoever unpacks it as root must not get files of the user who packed it.
	COPYFILE_DISABLE=1 tar -C "$stage" --owner=0 --group=0 --numeric-owner -czf "$dist/$name.tar.gz" "$name"
	archives+=("$name.tar.gz")
done

cd "$dist"
if command -v sha256sum >/dev/null; then
	sha256sum "${archives[@]}"
else
	shasum -a 256 "${archives[@]}"
fi | tee SHA256SUMS
