VERSION := 1.1.0

PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= $(PREFIX)/share/zsh/site-functions
BUILD ?= build
CFLAGS ?= -O2 -g -flto=auto
PKG_CONFIG ?= pkg-config
FILE ?= tests/data/cyclictest.dat
# The corpus of recordings and the tools that go with it, which are too large to be part of the project.
SHARED ?= ../shared

# Each library by its name for pkg-config, or by a header if it has none, and its Debian package.
LIBRARIES := ncursesw:libncurses-dev libzstd:libzstd-dev zlib:zlib1g-dev libpcre2-8:libpcre2-dev libelf:libelf-dev \
	libseccomp:libseccomp-dev json-c:libjson-c-dev libtraceevent:libtraceevent-dev libbpf:libbpf-dev libdw:libdw-dev \
	liblzma:liblzma-dev bzlib.h:libbz2-dev libiberty/demangle.h:libiberty-dev minizip:libminizip-dev
TEST_LIBRARIES := cmocka:libcmocka-dev
names_of = $(filter-out %.h,$(foreach library,$(1),$(firstword $(subst :, ,$(library)))))
packages_of = $(foreach library,$(1),$(lastword $(subst :, ,$(library))))

BUILD_PACKAGES := build-essential pkg-config libtraceevent1-plugin $(call packages_of,$(LIBRARIES))
TEST_PACKAGES := $(call packages_of,$(TEST_LIBRARIES)) tmux python3 ncurses-term zstd xz-utils zsh trace-cmd linux-perf babeltrace2 \
	libkshark2 clang-format clang-tidy
BENCH_PACKAGES := libkshark-dev libtracecmd-dev
FUZZ_PACKAGES := clang libclang-rt-dev
SCREENSHOT_PACKAGES := python3-pil fonts-dejavu-core
# For these goals, `make deps` leaves out the test tools.
USER_GOALS := deps all run static install uninstall deb clean

# Expanded late, so that `make deps run` works on a machine that has none of them yet.
library_flags = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(PKG_CONFIG) --cflags $(call names_of,$(1)))))
link_flags = $(shell $(PKG_CONFIG) --libs $(2) $(call names_of,$(1))) -liberty -lm $(LDLIBS)
# CI sets WERROR=-Werror. A user's newer compiler may well find something to say, and must still build.
WARNINGS := -Wall -Wextra $(WERROR) -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -DNCURSES_WIDECHAR=1 -pthread \
	-DTRNAV_VERSION='"$(VERSION)"' -I. -I$(BUILD) $(call library_flags,$(LIBRARIES))
# No count of the warnings in system headers, and a bound on the analyser's time for each function.
TIDY_FLAGS := -Wreserved-identifier -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000
SANITIZER_FLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

LAYERS := base loader model report export tui cli
SOURCES := $(sort $(shell find $(LAYERS) -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
# With link-time optimisation each test would compile the whole program again, so tests get quickly built objects without it.
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/$(if $(filter -flto%,$(CFLAGS)),plain/)%.o,$(filter-out cli/%,$(SOURCES)))
SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
UNIT_RUNS := $(patsubst tests/unit/test_%.c,unit-%,$(wildcard tests/unit/test_*.c))
PROGRAM_RUNS := $(patsubst tests/program/test_%.py,program-%,$(wildcard tests/program/test_*.py))
C_FILES := $(sort $(shell find $(LAYERS) tests -name '*.[ch]'))
# Everything waits for the packages when they are asked for in the same command.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
BEFORE_PROGRAM := $(BUILD)/found/LIBRARIES $(BUILD)/generated/terminfo.inc
BEFORE_TESTS := $(BEFORE_PROGRAM) $(BUILD)/found/TEST_LIBRARIES

.PHONY: $(USER_GOALS) test test-static test-guest cross cross-tools compare compare-perfetto parts texts plugins sanitize race fuzz lint format bench screens screenshots docs \
	$(UNIT_RUNS) $(PROGRAM_RUNS)
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/trnav

static: $(BUILD)/trnav-static

$(BUILD)/found/LIBRARIES $(BUILD)/found/TEST_LIBRARIES: $(BUILD)/found/%: Makefile | $(AFTER_DEPS)
	@PKG_CONFIG='$(PKG_CONFIG)' CPP='$(CC) -E $(CPPFLAGS)' packaging/find-libraries '$(filter-out deps,$(MAKECMDGOALS))' $($*)
	@mkdir -p $(@D) && touch $@

BUILT_IN_TERMINALS := xterm-256color xterm screen-256color screen linux vt100 dumb
$(BUILD)/generated/terminfo.inc: Makefile | $(BUILD)/found/LIBRARIES
	@mkdir -p $(@D)
	@set -e; for name in $(BUILT_IN_TERMINALS); do \
		entry=$$(infocmp -x -0 -q -Q2 $$name); echo "{ \"$$name\", \"$$entry\" },"; done >$@

define compile
@mkdir -p $(@D)
$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(1) -MMD -MP -c $< -o $@
endef

$(BUILD)/%.o: %.c Makefile | $(BEFORE_PROGRAM)
	$(call compile)

$(BUILD)/plain/%.o: %.c Makefile | $(BEFORE_PROGRAM)
	$(call compile,-fno-lto -O1 -g1)

$(BUILD)/tests/%.o: tests/%.c Makefile | $(BEFORE_TESTS)
	$(call compile,-fno-lto $(call library_flags,$(TEST_LIBRARIES)))

# A saved index is trusted only by the build that made it, which is known by its id.
link_program = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--build-id -pthread $^ -o $@

$(BUILD)/trnav: $(OBJECTS)
	$(link_program) $(call link_flags,$(LIBRARIES))

# A static program cannot load plugins.
$(BUILD)/trnav-static: $(filter-out %/plugins/host.o,$(OBJECTS))
	$(link_program) -static -s $(call link_flags,$(filter-out libtraceevent:%,$(LIBRARIES)),--static)

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(SUPPORT_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ $(call link_flags,$(LIBRARIES) $(TEST_LIBRARIES)) -o $@

deps:
	tests/install-packages $(BUILD_PACKAGES) $(if $(filter-out $(USER_GOALS),$(MAKECMDGOALS)),$(TEST_PACKAGES))

run: $(BUILD)/trnav
	$(BUILD)/trnav $(FILE)

# Each file of tests is a goal of its own, so that `make -j` runs several at once.
test: $(UNIT_RUNS) $(PROGRAM_RUNS)

$(UNIT_RUNS): unit-%: $(BUILD)/tests/unit/test_%
	@timeout --foreground --verbose 300 $<

$(PROGRAM_RUNS): program-%: $(BUILD)/trnav
	TRNAV=$< SHARED=$(SHARED) python3 -m unittest discover -s tests/program -p test_$*.py

test-static: $(BUILD)/trnav-static
	TRNAV=$< python3 -m unittest discover -s tests/program -p bare_machine.py

# For another kernel: make test-guest GUEST_FLAGS='--kernel linux-image-6.12-amd64'
test-guest: $(SHARED)/tools/record-in-guest $(BUILD)/trnav-static
	python3 tests/guest/check_tracefs.py $^ $(BUILD)/guest $(GUEST_FLAGS)

# For some only: make cross CROSS_ARCHITECTURES=s390x
CROSS_ARCHITECTURES := arm64 armhf s390x
cross: $(CROSS_ARCHITECTURES:%=cross-%)

cross-tools: | $(AFTER_DEPS)
	tests/install-packages qemu-user python3 babeltrace2 $(foreach name,$(CROSS_ARCHITECTURES),libc6-dev-$(name)-cross \
		gcc-$(subst _,-,$(shell dpkg-architecture -a $(name) -q DEB_HOST_GNU_TYPE 2>/dev/null)))

cross-%: $(BUILD)/trnav cross-tools
	+tests/cross/build $* $(BUILD)/cross/$* $(call packages_of,$(LIBRARIES))
	python3 tests/cross/compare.py $< $(BUILD)/cross/$*/trnav tests/data \
		$(filter-out %/bench/ %/public/,$(wildcard $(SHARED)/corpus/*/ $(SHARED)/corpus/public/*/))

READ_BY_PEERS := tracecmd/*.dat* public/tracecmd/*.dat* bench/*.dat perf/*.data* public/perf/*.data* ctf/* public/ctf/*
OTHER_RECORDINGS := causes/*.dat drivers/*.dat* new-kernels/*.dat* public/text/* faults/text/* \
	perfetto/*.pftrace public/perfetto/*.pftrace
compare: $(BUILD)/trnav
ifeq ($(wildcard $(SHARED)/corpus),)
	@echo "SKIPPED: the comparison with trace-cmd, perf and babeltrace2, as there is no corpus in $(SHARED)"
else
	$(SHARED)/tools/compare-with-peer --trnav $< $(addprefix $(SHARED)/corpus/,$(READ_BY_PEERS))
endif

# PERFETTO_UI is the folder with trace_processor.wasm; docs/perfetto.md says where to get it.
compare-perfetto: $(BUILD)/trnav $(SHARED)/corpus
	$(if $(PERFETTO_UI),,$(error This needs PERFETTO_UI; see docs/perfetto.md))
	TRNAV=$< python3 tests/program/perfetto_oracle.py $(SHARED)/tools/perfetto-query $(PERFETTO_UI) \
		$(wildcard $(SHARED)/corpus/perfetto/*.pftrace $(SHARED)/corpus/public/perfetto/*.pftrace)
	TRNAV=$< python3 tests/program/perfetto_export_oracle.py $(SHARED)/tools/perfetto-query $(PERFETTO_UI) \
		$(filter-out $(SHARED)/corpus/bench/%,$(wildcard $(addprefix $(SHARED)/corpus/,$(READ_BY_PEERS) $(OTHER_RECORDINGS))))

parts: $(BUILD)/trnav
ifeq ($(wildcard $(SHARED)/corpus),)
	@echo "SKIPPED: the comparison of parts of recordings with the whole, as there is no corpus in $(SHARED)"
else
	TRNAV=$< python3 tests/program/parts.py $(addprefix $(SHARED)/corpus/,$(READ_BY_PEERS) $(OTHER_RECORDINGS))
endif

# trace-cmd cannot read zlib, and misreads the clock "uptime".
plugins: $(BUILD)/trnav $(SHARED)/corpus
	TRNAV=$< python3 tests/program/plugin_lines.py $(filter-out %-zlib.dat %-uptime.dat, \
		$(wildcard $(addprefix $(SHARED)/corpus/,tracecmd/*.dat drivers/*.dat causes/*.dat)))

PRINTED_BY_PEERS := tracecmd/*.dat* public/tracecmd/*.dat* causes/*.dat drivers/*.dat* perf/*.data perf/*.data.zst public/perf/*.data*
texts: $(BUILD)/trnav
ifeq ($(wildcard $(SHARED)/corpus),)
	@echo "SKIPPED: the comparison of recordings with their texts, as there is no corpus in $(SHARED)"
else
	TRNAV=$< python3 tests/program/texts.py $(addprefix $(SHARED)/corpus/,$(PRINTED_BY_PEERS))
endif

# The status is one that trnav never gives, so that a test which expects a failure cannot take a finding for it.
# Linked in this way, the program starts in about half the time.
sanitize:
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		LSAN_OPTIONS=suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0 \
		$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZER_FLAGS)' LDFLAGS='-no-pie -static-libasan -static-libubsan' \
		compare test

race:
	$(MAKE) BUILD=$(BUILD)/race CFLAGS='-O1 -g -fsanitize=thread' all
	TRNAV=$(BUILD)/race/trnav TEST_EFFORT=5 setarch -R python3 -m unittest discover -s tests/program -p test_browser_random.py

# For some runs only: make fuzz FUZZ_RUNS=filter. A finding is left in the build folder, and build/fuzz/tests/fuzz/TARGET FILE runs it again.
RECORDING_RUNS := trace_dat perf_data perfetto text
FUZZ_RUNS := $(RECORDING_RUNS) $(filter-out recording,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS := 600
# Tracing comparisons would take a quarter of the time, mostly for those that UBSan adds.
FUZZ_CFLAGS := $(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth
fuzz: $(BUILD)/trnav
	tests/install-packages $(FUZZ_PACKAGES)
	python3 tests/fuzz/seeds.py $< $(BUILD)/fuzz/inputs
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_RUNS:%=fuzz-%)

$(BUILD)/tests/fuzz/%: override LDFLAGS += -fsanitize=fuzzer

# These have a pool of their own, and no code that they never run, as libFuzzer scans all counters after each input.
$(addprefix $(BUILD)/tests/fuzz/,recording ctf): %: %.o $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/support/*.c)) \
		$(filter-out %/threads/pool.o %/perf_cut.o $(BUILD)/export/% $(BUILD)/tui/%,$(SUPPORT_OBJECTS) $(CORE_OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=pthread_cond_wait -pthread $^ $(call link_flags,$(LIBRARIES) $(TEST_LIBRARIES)) -o $@

# The entropic schedule would take half of the time. ASan's stacks are short here, and whole when a finding is run again.
run_fuzzer = mkdir -p $(BUILD)/inputs/$(1) && ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=4 TMPDIR=/dev/shm \
	$< -entropic=0 -reload=0 -max_total_time=$(FUZZ_SECONDS) -timeout=30 -verbosity=0 -print_final_stats=1 \
	-artifact_prefix=$(BUILD)/$(1)- $(BUILD)/inputs/$(1)

# Inputs stay as small as the seeds, and are kept only for new edges. Leaks are looked for once, at the end.
fuzz_reader = $(call run_fuzzer,$(1)) -use_counters=0 -detect_leaks=0 \
	-max_len=$$(stat -c %s $(BUILD)/inputs/$(1)/seed-* | sort -n | tail -1)

$(RECORDING_RUNS:%=fuzz-%): fuzz-%: $(BUILD)/tests/fuzz/recording
	$(call fuzz_reader,$*)

fuzz-ctf: $(BUILD)/tests/fuzz/ctf
	$(call fuzz_reader,ctf)

fuzz-%: $(BUILD)/tests/fuzz/%
	$(call run_fuzzer,$*)

lint: $(addprefix $(BUILD)/tidy/,$(filter %.c,$(C_FILES)))
	clang-format --dry-run --Werror $(C_FILES)

$(BUILD)/tidy/%.c: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(BEFORE_TESTS)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -Werror $(call library_flags,$(TEST_LIBRARIES)) $(CPPFLAGS) $(TIDY_FLAGS)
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
	@test -e $@ || { echo "This needs $@; set SHARED to the folder with corpus/ and tools/" >&2; false; }

screens: $(BUILD)/trnav
	UPDATE_SCREENS=1 $(MAKE) program-screens

screenshots: $(BUILD)/trnav
	tests/install-packages $(SCREENSHOT_PACKAGES)
	TRNAV=$(BUILD)/trnav /usr/bin/python3 tests/program/screenshots.py screenshots

docs: $(BUILD)/tests/unit/test_keys
	UPDATE_DOCS=1 $<

PROGRAM_AT = "$(DESTDIR)$(PREFIX)/bin/trnav"
MAN_PAGE_AT = "$(DESTDIR)$(PREFIX)/share/man/man1/trnav.1"
BASH_COMPLETION_AT = "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/trnav"
ZSH_COMPLETION_AT = "$(DESTDIR)$(ZSH_COMPLETIONS)/_trnav"

install: $(BUILD)/trnav
	install -Dm755 $< $(PROGRAM_AT)
	install -Dm644 docs/trnav.1 $(MAN_PAGE_AT)
	install -Dm644 packaging/completion.bash $(BASH_COMPLETION_AT)
	install -Dm644 packaging/completion.zsh $(ZSH_COMPLETION_AT)

uninstall:
	rm -f $(PROGRAM_AT) $(MAN_PAGE_AT) $(BASH_COMPLETION_AT) $(ZSH_COMPLETION_AT)

deb: $(BUILD)/trnav
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/trnav PREFIX=/usr ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	packaging/build-deb $(VERSION) $(BUILD)/deb $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -type f -name '*.d' 2>/dev/null)
