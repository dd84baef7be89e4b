#!/bin/bash
# Packs the built extension as a Debian package in build/.  Run by "make deb".
set -euo pipefail
umask 022

version=$1
major=$("$PG_CONFIG" --version | grep -Eo '[0-9]+' | sed -n 1p)
name=postgresql-$major-csv-spark-fdw
architecture=$(dpkg --print-architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/$name

"$MAKE" --no-print-directory --silent install-strip DESTDIR="$root"
mkdir -p build "$root/DEBIAN" "$root/usr/share/doc/$name"
cp -r --no-preserve=mode ./*.md docs "$root/usr/share/doc/$name"

# dpkg-shlibdeps insists on a control file, though it needs nothing from it.
touch "$work/debian/control"
library=$root$("$PG_CONFIG" --pkglibdir)/csv_spark_fdw.so
# Nor does it see what is loaded on demand, unless some library is linked with that.
# shellcheck disable=SC2086
$CC -shared -o "$work/on_demand.so" -x c /dev/null -Wl,--no-as-needed $ON_DEMAND
libraries=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$library" on_demand.so)

cat >"$root/DEBIAN/control" <<END
Package: $name
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The csv_spark_fdw developers}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: postgresql-$major, ${libraries#shlibs:Depends=}
Section: database
Priority: optional
Description: CSV files as PostgreSQL $major tables
 A foreign data wrapper that reads local and remote CSV files with the
 options of Spark's spark.read.csv.
END
dpkg-deb --root-owner-group --build "$root" "build/${name}_${version}_$architecture.deb"
