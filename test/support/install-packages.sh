#!/bin/bash
# Installs those Debian packages that the named jobs need and the machine lacks.
# Usage: install-packages.sh JOB...
set -euo pipefail

packages_for() {
	case $1 in
	build)
		echo gcc libc6-dev make libarchive-dev libbz2-dev libcsv-dev libcurl4-openssl-dev \
			libexpat1-dev libicu-dev libisal-dev liblz4-dev liblzma-dev libsnappy-dev \
			libxxhash-dev libzstd-dev
		has_postgres --includedir-server postgres.h || echo postgresql-server-dev-MAJOR
		;;
	demo)
		packages_for build
		echo python3
		has_postgres --bindir initdb || echo postgresql-MAJOR
		;;
	test)
		packages_for demo
		echo python3-psycopg python3-pytest libsimde-dev openssl lz4 zstd
		[ -x /usr/sbin/nginx ] || echo nginx-light
		;;
	bench)
		packages_for demo
		echo python3-psycopg bzip2 curl isal libarchive-tools lz4 xz-utils zstd
		;;
	fuzz)
		packages_for build
		echo clang libclang-rt-dev
		;;
	lint)
		packages_for test
		echo clang-format clang-tidy flake8 mypy shellcheck
		;;
	node) echo nodejs npm ;;
	hdfs) echo default-jre-headless libjersey1-server-java libjersey1-servlet-java ;;
	cross) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
	cassert)
		packages_for test
		echo bison flex dpkg-dev perl pkg-config zlib1g-dev
		;;
	dist) echo git zip unzip ;;
	deb)
		packages_for build
		echo dpkg-dev
		;;
	ci)
		for job in lint bench fuzz cross dist deb; do packages_for $job; done
		echo rsync
		;;
	*)
		echo "install-packages.sh: no such job: $1" >&2
		return 2
		;;
	esac
}

pg_config_says() {
	"${PG_CONFIG:-pg_config}" "$1" 2>/dev/null
}

has_postgres() {
	[ -e "$(pg_config_says "$1")/$2" ]
}

# That of the server that is installed already, or else Debian's default.
postgres_major() {
	if has_postgres --bindir initdb || has_postgres --includedir-server postgres.h; then
		pg_config_says --version | grep -Eo '[0-9]+' | sed -n 1p
	else
		apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p'
	fi
}

is_installed() {
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2
}

wanted=$(for job; do packages_for "$job" || exit; done)
if ! command -v apt-get >/dev/null; then
	echo "This is not Debian, so make sure that the equivalents of these are installed: ${wanted//$'\n'/ }" >&2
	exit 0
fi

missing=()
for package in $(tr ' ' '\n' <<<"$wanted" | sort -u); do
	is_installed "$package" || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
	echo "Packages are missing, and there is no sudo. As root, run: $(realpath "$0") $*" >&2
	exit 1
fi
apt_get update
missing=("${missing[@]/MAJOR/$(postgres_major)}")
echo "Installing ${missing[*]}" >&2
apt_get install -y --no-install-recommends "${missing[@]}" </dev/null

# The tests start their own nginx; the one that Debian starts would serve the whole network.
if [[ " ${missing[*]} " == *" nginx-light "* ]]; then
	as_root /usr/sbin/invoke-rc.d --quiet nginx stop >&2
	as_root /usr/sbin/update-rc.d nginx disable
fi
