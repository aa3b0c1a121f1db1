# Sourced by the other scripts: installs what is missing, and nothing else.

cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH="$PWD/.tools/bin:$PATH:/usr/sbin"

fail() {
	echo "$*" >&2
	exit 1
}

command -v go >/dev/null || fail "Go is missing: install 1.26 or later from https://go.dev/dl/"

# need_packages installs those of the named Debian packages that are missing.
need_packages() {
	if ! command -v apt-get >/dev/null; then
		echo "This system has no apt. Going on as if it had the equivalents of: $*" >&2
		return
	fi
	local package missing=() root=()
	for package; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	((EUID == 0)) || root=(sudo)
	echo "Installing ${missing[*]}" >&2
	"${root[@]}" apt-get update -qq
	"${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_media_packages() {
	need_packages g++ libtesseract-dev libleptonica-dev tesseract-ocr-eng tesseract-ocr-chi-sim ffmpeg
}
