EXTENSION = csv_spark_fdw
MODULE_big = csv_spark_fdw
OBJS = $(patsubst %.c,%.o,$(sort $(wildcard src/*/*.c)))
DATA = $(wildcard sql/$(EXTENSION)--*.sql)
REGRESS = $(patsubst expected/%.out,%,$(sort $(wildcard expected/*.out)))
REGRESS_OPTS = --load-extension=$(EXTENSION) --encoding=UTF8 --no-locale
EXTRA_CLEAN = $(OBJS:.o=.d) build

PG_CPPFLAGS = -Isrc
PG_CFLAGS = -MMD -MP -fno-semantic-interposition -Wno-declaration-after-statement
SHLIB_LINK = -Wl,--version-script=src/exports.map -lcsv -lisal -lbz2 -llzma -lzstd -llz4 -lsnappy \
	-larchive -lcurl -lexpat -licui18n -licuuc -lm

# The JIT never inlines a wrapper's callbacks, so bitcode would only slow the build.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

-include $(OBJS:.o=.d)
