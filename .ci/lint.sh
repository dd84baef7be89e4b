#!/bin/bash
# Runs every linter, and fails if any of them objects.  Run by "make lint".
set -uo pipefail
shopt -s globstar nullglob

failed=()

check() {
	local name=$1
	shift
	"$@" || failed+=("$name")
}

clang_tidy() {
	local flags
	read -ra flags <<<"$("$PG_CONFIG" --cppflags)"
	printf '%s\0' src/**/*.c | xargs -0 -P "$(nproc)" -I {} clang-tidy --quiet {} -- \
		-Wall -Isrc -isystem "$("$PG_CONFIG" --includedir-server)" "${flags[@]}" 2>&1 |
		sed -u '/warnings\? generated/d'
}

# Tests and their fixtures need no annotations; programs and what they import do.
mypy_programs() {
	MYPYPATH="test:.ci" "$TEST_PYTHON" -m mypy --strict --follow-imports=silent --cache-dir=build/mypy \
		-p bench -p demo -m support.cluster -m support.pages -m check_imports
}

check clang-format clang-format --dry-run --Werror {src,test}/**/*.[ch]
check imports "$TEST_PYTHON" .ci/check_imports.py
check flake8 "$TEST_PYTHON" -m flake8
check mypy mypy_programs
check shellcheck shellcheck .ci/run {.ci,test}/**/*.sh
check clang-tidy clang_tidy

if [ ${#failed[@]} -gt 0 ]; then
	echo "lint: objections from ${failed[*]}" >&2
	exit 1
fi
