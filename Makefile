EXTENSION = csv_spark_fdw
MODULE_big = csv_spark_fdw
OBJS = $(patsubst %.c,%.o,$(sort $(wildcard src/*/*.c src/*/*/*.c)))
DATA = $(wildcard sql/$(EXTENSION)--*.sql)
REGRESS = $(patsubst expected/%.out,%,$(sort $(wildcard expected/*.out)))
REGRESS_OPTS = --load-extension=$(EXTENSION) --encoding=UTF8 --no-locale
EXTRA_CLEAN = $(OBJS:.o=.d) build

PG_CPPFLAGS = -Isrc
PG_CFLAGS = -MMD -MP -fno-semantic-interposition -Wno-declaration-after-statement

# These are loaded when first called, and so not linked after all; see src/on_demand.h.
ON_DEMAND = -larchive -lcurl -lexpat
SHLIB_LINK = -Wl,--version-script=src/exports.map -lcsv -lisal -lbz2 -llzma -lzstd -llz4 -lsnappy \
	-Wl,--as-needed $(ON_DEMAND) -ldl -licui18n -licuuc -lm

# The JIT never inlines a wrapper's callbacks, so bitcode would only slow the build.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))

ifdef PGXS
include $(PGXS)
-include $(OBJS:.o=.d)

# A missing or old library is named first, rather than by whatever it breaks.
$(filter-out %/library_versions.o,$(OBJS)): | src/fdw/library_versions.o
else
all install installcheck clean:
	$(error PostgreSQL's development files were not found; "make packages" installs what the build needs)
endif

# The targets below install the packages that they lack, PostgreSQL included, and so build by
# calling make again.  None of them installs the extension or needs a running server.
.PHONY: packages demo test test-stores test-spark test-statements bench fuzz lint dist deb

# Debian's Python, which sees the modules that Debian's packages install.
TEST_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
NEED = @test/support/install-packages.sh
BUILD = $(MAKE) --no-print-directory --silent all
RUN = PYTHONPATH=test $(TEST_PYTHON) -m
VERSION = $(shell sed -n 's/^  "version": "\(.*\)",/\1/p' META.json)
export PG_CONFIG TEST_PYTHON

packages:
	$(NEED) build

# make demo [FILE=path]
demo: export DEMO_FILE := $(value FILE)
demo:
	$(NEED) demo
	@echo Building. && $(BUILD)
	@$(RUN) demo $${DEMO_FILE:+-- "$$DEMO_FILE"}

# pg_regress runs from test/test_regress.py, in the cluster that the other tests use.
test:
	$(NEED) test
	@$(BUILD)
	@$(MAKE) --no-print-directory --silent -C test/csv test
	$(RUN) pytest test

test-stores:
	$(NEED) test
	@$(BUILD)
	$(RUN) pytest test/real_stores

test-spark:
	$(NEED) test
	@$(BUILD)
	$(RUN) pytest test/spark

# make test-statements [STATEMENT_SEED=any] [STATEMENT_COUNT=for each shape]
test-statements:
	$(NEED) test
	@$(BUILD)
	STATEMENT_SEED=$${STATEMENT_SEED:-$$(date +%s)} STATEMENT_COUNT=$${STATEMENT_COUNT:-200} \
		$(RUN) pytest test/query/test_statement_differential.py

# make bench [BENCH='sections and filters'] [PEERS_PYTHON=path] [BENCH_DATA=folder]
bench:
	$(NEED) bench
	@$(BUILD)
	@$(RUN) bench $(BENCH)

fuzz:
	$(NEED) fuzz
	@$(MAKE) --no-print-directory -C test/fuzz

lint:
	$(NEED) lint
	@.ci/lint.sh

# The archive holds the last commit.
dist:
	$(NEED) dist
	@mkdir -p build
	git archive --prefix=$(EXTENSION)-$(VERSION)/ -o build/$(EXTENSION)-$(VERSION).zip HEAD

deb:
	$(NEED) deb
	@$(BUILD)
	@MAKE='$(MAKE)' CC='$(CC)' ON_DEMAND='$(ON_DEMAND)' .ci/build-deb.sh $(VERSION)
