#!/bin/bash
# Installs the servers that the tests of the stores start, unless they are there already.
# Usage: install.sh FOLDER minio|azurite|hdfs
set -euo pipefail

folder=$1/$2
debian=$(dirname "$0")/../support/install-packages.sh

conda_forge() {
	if ! command -v micromamba >/dev/null; then
		echo "This test server comes from conda-forge: put micromamba on the PATH." >&2
		exit 1
	fi
	micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@"
}

case $2 in
minio)
	[ -x "$folder/bin/minio" ] || conda_forge minio-server
	;;
azurite)
	command -v npm >/dev/null || "$debian" node
	[ -e "$folder/node_modules/.bin/azurite-blob" ] ||
		npm install --prefix "$folder" --silent --ignore-scripts --no-audit --no-fund \
			--no-update-notifier azurite@3.35.0
	;;
hdfs)
	# This PySpark is wanted only for its jars, which are a whole Hadoop but for Jersey.
	"$debian" hdfs
	[ -d "$folder/pyspark/jars" ] || conda_forge --no-deps pyspark=2.4
	;;
*)
	echo "install.sh: no such server: $2" >&2
	exit 2
	;;
esac
