# Fuzzes each NAME.c of this folder with libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.
#   all     FUZZ_SECONDS for each, going on from the corpus in build/fuzz/corpus/
#   smoke   FUZZ_RUNS seeded inputs for each
# TARGETS='NAME ...' chooses among them, and FUZZ_INPUT=file runs only that input.
#
# Our parsers call the server, so a target is linked into a module and runs inside a backend.  It
# may come with NAME.dict, and with first inputs in seeds/NAME/.

ROOT := $(abspath ../..)
BUILD := $(ROOT)/build/fuzz
TARGETS ?= $(basename $(wildcard *.c))
FUZZ_SECONDS ?= 300
FUZZ_RUNS ?= 10000
CLANG ?= clang
PG_CONFIG ?= pg_config
TEST_PYTHON ?= python3

runtime = $(shell $(CLANG) -print-file-name=libclang_rt.$(1)-$(shell uname -m).$(2))
module_setting = $(shell $(MAKE) -s --no-print-directory -C $(ROOT) --eval='show: ; @echo $$($(1))' show)

SANITIZERS := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
INCLUDES := -I$(ROOT)/src -I$(ROOT)/test/csv -isystem $(shell $(PG_CONFIG) --includedir-server)
FLAGS := -O1 -g -fPIC -fwrapv -fno-strict-aliasing -D_GNU_SOURCE -Wall -Werror=implicit-function-declaration \
	-MMD -MP $(SANITIZERS)
LIBRARIES := $(filter -l% -L%,$(call module_setting,SHLIB_LINK))

SHARED := $(wildcard $(ROOT)/src/*/*.c $(ROOT)/src/*/*/*.c) \
	$(filter-out %/check.c,$(wildcard $(ROOT)/test/csv/support/*.c))
object = $(patsubst $(ROOT)/%.c,$(BUILD)/%.o,$(abspath $(1)))

RUN = PYTHONPATH=$(ROOT)/test $(TEST_PYTHON) harness/run.py --build $(BUILD) \
	--preload $(call runtime,asan,so) $(if $(FUZZ_INPUT),--input $(FUZZ_INPUT)) $(TARGETS)

.PHONY: all smoke
.SECONDARY:

all: $(TARGETS:%=$(BUILD)/%.so) $(BUILD)/start-sanitizer
	@$(RUN) --seconds $(FUZZ_SECONDS)

smoke: $(TARGETS:%=$(BUILD)/%.so) $(BUILD)/start-sanitizer
	@$(RUN) --runs $(FUZZ_RUNS)

# -Bsymbolic keeps libFuzzer's coverage hooks from yielding to the sanitizer's empty ones.
$(BUILD)/%.so: $(BUILD)/test/fuzz/%.o $(call object,harness/driver.c) $(BUILD)/shared.a
	@$(CLANG) -shared -Wl,-Bsymbolic,--as-needed -o $@ $^ $(call runtime,fuzzer_no_main,a) $(LIBRARIES) -lstdc++

# An empty library that starts the sanitizer first.  Left to start at the first malloc, which one of
# the server's libraries makes while it holds the C library's locale lock, it spoils that lock.
$(BUILD)/start-sanitizer:
	@mkdir -p $(@D)
	@$(CLANG) -shared -fsanitize=address -Wl,-z,initfirst -o $@ -x c /dev/null

$(BUILD)/shared.a: $(call object,$(SHARED))
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/%.o: $(ROOT)/%.c
	@mkdir -p $(@D)
	@$(CLANG) $(INCLUDES) $(FLAGS) -c -o $@ $<

-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
