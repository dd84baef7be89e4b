# Tests of src/csv/, which needs no server.  Each target builds under build/c/ and runs:
#   test       with the kernels of this processor
#   sanitize   under AddressSanitizer and UndefinedBehaviorSanitizer
#   avx512     with the AVX-512 kernel emulated, on x86-64 (libsimde-dev)
#   neon       for AArch64, under qemu (gcc-aarch64-linux-gnu, libc6-dev-arm64-cross, qemu-user)
#   speed      times the splitter alone
# TEST_SEED and TEST_PERCENT choose other, and more or fewer, random cases.

ROOT := ../..
VARIANT ?= native
BUILD := $(ROOT)/build/c/$(VARIANT)

CPPFLAGS += -I$(ROOT)/src -I. -MMD -MP
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers
LDLIBS := -lcsv

SOURCES := $(notdir $(wildcard $(ROOT)/src/csv/*.c support/*.c test_*.c))
vpath %.c $(ROOT)/src/csv support

ifeq ($(VARIANT),sanitize)
FLAGS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
export TEST_PERCENT ?= 20
else ifeq ($(VARIANT),avx512)
$(BUILD)/kernel_avx512.o: FLAGS := -isystem emulated -Wno-psabi
export TEST_PERCENT ?= 50
else ifeq ($(VARIANT),neon)
# There is no libcsv to link, and what uses it is the same on every processor.
SOURCES := $(filter-out separator_fit.c rfc4180.c strict.c test_libcsv.c test_separator_fit.c test_rfc4180.c,$(SOURCES))
override CC := aarch64-linux-gnu-gcc
LDLIBS := -static
RUNNER := qemu-aarch64
export TEST_PERCENT ?= 20
endif

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

.PHONY: test sanitize avx512 neon speed

test: $(BUILD)/tests
	$(RUNNER) $<

sanitize avx512 neon:
	$(MAKE) --no-print-directory VARIANT=$@ test

speed: $(BUILD)/speed
	$<

$(BUILD)/tests: $(OBJECTS)
$(BUILD)/speed: $(BUILD)/speed.o $(filter-out $(BUILD)/test_% $(BUILD)/check.o,$(OBJECTS))
$(BUILD)/tests $(BUILD)/speed:
	$(CC) $(CFLAGS) $(FLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) $(FLAGS) -c -o $@ $<

-include $(wildcard $(BUILD)/*.d)
