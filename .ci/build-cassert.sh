#!/bin/bash
# Builds PostgreSQL with assertions from Debian's source package, unless it is there already.
# Usage: build-cassert.sh PREFIX
set -euo pipefail

prefix=$1
mkdir -p "$prefix"
exec 9<"$prefix" && flock 9
[ ! -e "$prefix/complete" ] || exit 0

"$(dirname "$0")/../test/support/install-packages.sh" cassert
major=$(pg_config --version | grep -Eo '[0-9]+' | sed -n 1p)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

# A private list of the machine's own Debian archives, as sources: its apt settings stay as they are.
mkdir -p lists/partial none
# shellcheck disable=SC2016 # the fields are for apt to expand
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' 'Origin: Debian' |
	sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o "Dir::Etc::sourceparts=$work/none"
	-o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work")
"${apt[@]}" update
"${apt[@]}" source --download-only "postgresql-$major"

# Without Debian's patches, which tie the server to Debian's folders.
tar -xf postgresql-*.orig.tar.bz2
cd postgresql-*/

# -Og is quick to compile.
./configure --quiet --prefix="$prefix" --enable-cassert --with-icu --without-readline CFLAGS=-Og
make -s -j "$(nproc)"
make -s install
for module in file_fdw postgres_fdw; do
	make -s -C "contrib/$module" install
done
touch "$prefix/complete"
