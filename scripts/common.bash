# What the installers share. Each sources this and names its folder in .cache.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# use_cache NAME sets $cache.
use_cache() {
	mkdir -p "$root/.cache/$1/bin"
	cache=$(cd "$root/.cache/$1" && pwd -P)
}

# ensure KIND WANTED... calls install_KIND WANTED... unless $cache/KIND has that already.
ensure() {
	# An environment holds its own path, so a moved checkout installs again.
	local stamp=$cache/$1/installed wanted="$cache ${*:2}"
	if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
		echo "installing ${*:2}" >&2
		"install_$1" "${@:2}"
		mkdir -p "$cache/$1"
		echo "$wanted" >"$stamp"
	fi
}

# python_env DIR REQUIREMENT...
python_env() {
	local uv=$root/.cache/uv/bin/uv
	"$root/scripts/install-uv"
	rm -rf "$1"
	"$uv" venv --quiet --python "$(command -v python3)" "$1"
	# As pip does, since a Python that may not write bytecode is slow at every start.
	UV_COMPILE_BYTECODE=${UV_COMPILE_BYTECODE:-1} "$uv" pip install --quiet --python "$1" "${@:2}"
}

# conda_env DIR PACKAGE...
conda_env() {
	rm -rf "$1"
	micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}"
}

# has PROGRAM... succeeds if any of them is installed.
has() {
	local name
	for name; do
		command -v "$name" >/dev/null && return
	done
	return 1
}

apt_get() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
	((EUID == 0)) || apt=(sudo "${apt[@]}")
	"${apt[@]}" "$@"
}

system_package() {
	if ! has apt-get; then
		echo "install $1, then run this again" >&2
		return 1
	fi
	echo "installing $1" >&2
	apt_get update
	apt_get install -y --no-install-recommends "$1" >/dev/null
}
