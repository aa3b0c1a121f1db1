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
	need_packages g++ libtesseract-dev libleptonica-dev tesseract-ocr-eng tesseract-ocr-chi-sim tesseract-ocr-chi-tra ffmpeg
}

# need_tool builds a Go program, unless that version of it is on PATH.
need_tool() {
	local name=$1 package=$2
	[[ $(go version -m "$(command -v "$name")" 2>/dev/null | awk '$1 == "mod" { print $3 }') != "${package#*@}" ]] || return 0
	echo "Building $package" >&2
	GOBIN="$PWD/.tools/bin" go install "$package"
	hash -r
}

# need_ppocr installs PP-OCR with the given auditd command. Outside CI it goes on without.
need_ppocr() {
	"$@" ocr install >&2 && return
	[[ ${CI:-} != true ]] || fail "PP-OCR could not be installed."
	echo "Going on without PP-OCR: Tesseract finds far fewer words." >&2
}

# need_servers installs what the tests start. Outside CI it goes on without those that it cannot install.
need_servers() {
	command -v redis-server >/dev/null || need_packages redis-server || true
	command -v mariadbd >/dev/null || need_packages mariadb-server || true

	local program prefix="$PWD/.tools/conda" missing=() verb=create
	if ((EUID == 0)); then
		# OpenSearch will not run as root, and no other user may be able to enter root's clone.
		mkdir -p .tools
		[[ -e $prefix ]] || ln -sfn /opt/moderation-test-servers "$prefix"
		prefix=$(readlink -m "$prefix")
	fi
	PATH="$PATH:$prefix/bin"
	command -v minio >/dev/null || missing+=(minio-server)
	command -v opensearch >/dev/null || missing+=(opensearch)
	if ((${#missing[@]})) && command -v micromamba >/dev/null; then
		echo "Installing ${missing[*]} into $prefix" >&2
		[[ ! -d $prefix/conda-meta ]] || verb=install
		micromamba "$verb" -q -y -p "$prefix" --override-channels -c conda-forge "${missing[@]}" || true
	fi

	for program in redis-server mariadbd minio opensearch; do
		command -v "$program" >/dev/null && continue
		[[ ${CI:-} != true ]] || fail "$program is missing, and neither apt nor micromamba could install it."
		echo "Leaving out the tests that need $program: put it on PATH, or install apt or micromamba." >&2
	done
}
