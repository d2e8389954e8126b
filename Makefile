PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g -flto=auto
FILE ?= tests/data/cyclictest.dat
# The corpus of recordings and the tools that go with it, which are too large to be part of the project.
SHARED ?= ../shared

PACKAGES := build-essential pkg-config libncurses-dev libzstd-dev zlib1g-dev libpcre2-dev libelf-dev libseccomp-dev libjson-c-dev \
	libcmocka-dev libtraceevent-dev tmux python3 ncurses-term clang-format clang-tidy zstd trace-cmd linux-perf \
	babeltrace2 libkshark2
BENCH_PACKAGES := libkshark-dev libtracecmd-dev
FUZZ_PACKAGES := clang libclang-rt-dev
SCREENSHOT_PACKAGES := python3-pil fonts-dejavu-core

# Expanded late, so that `make deps run` works on a machine that has none of them yet.
LIBRARIES := ncursesw libzstd zlib libpcre2-8 libelf libseccomp json-c
TEST_LIBRARIES := cmocka libtraceevent
library_flags = $(patsubst -I%,-isystem %,$(filter -I%,$(shell pkg-config --cflags $(1))))
WARNINGS := -Wall -Wextra -Werror -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DNCURSES_WIDECHAR=1 -pthread -I. $(call library_flags,$(LIBRARIES))
# No count of the warnings in system headers, and a bound on the analyser's time for each function.
TIDY_FLAGS := -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000
SANITIZER_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

LAYERS := base loader model export tui cli
SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
# With link-time optimisation each test would compile the whole program again, so tests get objects without it.
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/$(if $(filter -flto%,$(CFLAGS)),plain/)%.o,$(filter-out cli/%,$(SOURCES)))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
C_FILES := $(sort $(shell find $(LAYERS) tests -name '*.[ch]'))
# Everything waits for the packages when they are asked for in the same command.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: all deps run test compare sanitize race fuzz lint format bench screenshots docs install clean
.SECONDARY:

all: $(BUILD)/trnav

define compile
@mkdir -p $(@D)
$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(1) -MMD -MP -c $< -o $@
endef

$(BUILD)/%.o: %.c Makefile | $(AFTER_DEPS)
	$(call compile)

$(BUILD)/plain/%.o: %.c Makefile | $(AFTER_DEPS)
	$(call compile,-fno-lto)

$(BUILD)/tests/%.o: tests/%.c Makefile | $(AFTER_DEPS)
	$(call compile,-fno-lto $(call library_flags,$(TEST_LIBRARIES)))

# A saved index is trusted only by the build that made it, which is known by its id.
$(BUILD)/trnav: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--build-id -pthread $^ $(shell pkg-config --libs $(LIBRARIES)) -o $@

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(SUPPORT_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ $(shell pkg-config --libs $(LIBRARIES) $(TEST_LIBRARIES)) -o $@

deps:
	tests/install-packages $(PACKAGES)

run: $(BUILD)/trnav
	$(BUILD)/trnav $(FILE)

test: $(BUILD)/trnav $(UNIT_TESTS)
	@set -e; for test in $(UNIT_TESTS); do timeout --foreground --verbose 300 $$test; done
	TRNAV=$(BUILD)/trnav python3 -m unittest discover -s tests/program

compare: $(BUILD)/trnav
ifeq ($(wildcard $(SHARED)/corpus),)
	@echo "SKIPPED: the comparison with trace-cmd and perf, as there is no corpus in $(SHARED)"
else
	$(SHARED)/tools/compare-with-peer --trnav $< $(SHARED)/corpus/tracecmd/*.dat* \
		$(SHARED)/corpus/public/tracecmd/*.dat* $(SHARED)/corpus/bench/*.dat \
		$(SHARED)/corpus/perf/*.data* $(SHARED)/corpus/public/perf/*.data*
endif

# The status is one that trnav never gives, so that a test which expects a failure cannot take a finding for it.
sanitize:
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		LSAN_OPTIONS=suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0 \
		$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZER_FLAGS)' test compare

race:
	$(MAKE) BUILD=$(BUILD)/race CFLAGS='-O1 -g -fsanitize=thread' all
	TRNAV=$(BUILD)/race/trnav TEST_EFFORT=5 setarch -R python3 -m unittest discover -s tests/program -p test_browser_random.py

# For some runs only: make fuzz FUZZ_RUNS=filter. A finding is left in the build folder, and build/fuzz/tests/fuzz/TARGET FILE runs it again.
FUZZ_RUNS := trace_dat perf_data print_format filter saved_index
FUZZ_SECONDS := 600
fuzz: $(BUILD)/trnav
	tests/install-packages $(FUZZ_PACKAGES)
	python3 tests/fuzz/seeds.py $< $(BUILD)/fuzz/inputs
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link' $(FUZZ_RUNS:%=fuzz-%)

$(BUILD)/tests/fuzz/%: LDFLAGS += -fsanitize=fuzzer

run_fuzzer = $< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -verbosity=0 -print_final_stats=1 \
	-artifact_prefix=$(BUILD)/$(1)- $(BUILD)/inputs/$(1)

fuzz-trace_dat fuzz-perf_data: fuzz-%: $(BUILD)/tests/fuzz/recording
	$(call run_fuzzer,$*)

fuzz-%: $(BUILD)/tests/fuzz/%
	$(call run_fuzzer,$*)

lint: $(addprefix $(BUILD)/tidy/,$(filter %.c,$(C_FILES)))
	clang-format --dry-run --Werror $(C_FILES)

$(BUILD)/tidy/%.c: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(AFTER_DEPS)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) $(call library_flags,$(TEST_LIBRARIES)) $(CPPFLAGS) $(TIDY_FLAGS)
	@mkdir -p $(@D) && touch $@

format:
	clang-format -i $(C_FILES)

# For some rows only: make bench BENCH_FLAGS='index report'
bench: $(SHARED)/corpus/bench/mixed-8cpu.dat $(BUILD)/trnav \
		$(addprefix $(BUILD)/tests/bench/,kshark-load decompress many_tasks)
	python3 tests/bench/bench.py --build $(BUILD) --shared $(SHARED) $(BENCH_FLAGS)

$(BUILD)/tests/bench/kshark-load: $(SHARED)/tools/kshark-load.c | $(AFTER_DEPS)
	tests/install-packages $(BENCH_PACKAGES)
	@mkdir -p $(@D)
	$(CC) -O2 $< -I/usr/include/kernelshark -lkshark -o $@

$(SHARED)/%:
	@test -e $@ || { echo "The benchmarks need $@; set SHARED to the folder with corpus/ and tools/" >&2; false; }

screenshots: $(BUILD)/trnav
	tests/install-packages $(SCREENSHOT_PACKAGES)
	TRNAV=$(BUILD)/trnav /usr/bin/python3 tests/program/screenshots.py screenshots

docs: $(BUILD)/tests/unit/test_keys
	UPDATE_DOCS=1 $<

install: $(BUILD)/trnav
	install -Dm755 $< $(DESTDIR)$(PREFIX)/bin/trnav
	install -Dm644 docs/trnav.1 $(DESTDIR)$(PREFIX)/share/man/man1/trnav.1

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
