#!/usr/bin/env bash
# Installs the programs that the interop tests and the linter need: Debian's
# packages with apt-get, and conda-forge's into $PLUMB_TOOLS. A run with nothing
# to do returns at once.
#
# etcd is not among them. conda-forge's build predates the watch progress
# requests that kube-apiserver's cache relies on, so the tests embed the etcd
# that go.mod names.
set -euo pipefail

tools=${PLUMB_TOOLS:-$HOME/.cache/plumb-tools}
packages=(
	kubernetes-server=1.34.3
	kubernetes-client=1.34.3
	golangci-lint=2.12.2
)

debian=(
	chromium
	docker-registry
	git
	libyang2-tools
	netconfd
	openssh-server
	prometheus
	python3-ncclient
	systemd
)

install_debian() {
	local package missing=() as_root=()
	if ! command -v dpkg-query >/dev/null; then
		echo "$0: this is not Debian; make sure that you have the programs of: ${debian[*]}" >&2
		return
	fi
	for package in "${debian[@]}"; do
		if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
			missing+=("$package")
		fi
	done
	if ((${#missing[@]} == 0)); then
		return
	fi
	if ((EUID != 0)); then
		as_root=(sudo)
	fi
	echo "Installing ${missing[*]} with apt-get"
	"${as_root[@]}" apt-get update --quiet=2
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --yes --no-install-recommends "${missing[@]}"
}
install_debian

# The stamp is written last, so an interrupted install is done again.
stamp=$tools/.installed
if [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]]; then
	exit 0
fi

if ! command -v micromamba >/dev/null; then
	echo "$0: micromamba is not on PATH; install it, or put these in $tools/bin yourself: ${packages[*]}" >&2
	exit 1
fi

verb=create
if [[ -d $tools/conda-meta ]]; then
	verb=install
fi
echo "Installing ${packages[*]} into $tools"
micromamba "$verb" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "${packages[@]}"
echo "${packages[*]}" >"$stamp"
