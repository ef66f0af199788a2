# make          build build/ogive
# make run      build and open the workbench
# make test     run the tests under the sanitizers; ONLY=WORD picks tests by name
# make check    the same tests on the optimized build, which is quicker
# make lint     clang-format, clang-tidy and luacheck; `make format` mends the layout
# make bench    time Ogive, beside its peers where they are installed
# make coverage check that 95% intervals cover 95%, which takes minutes
# Each installs the system packages it lacks, unless OGIVE_NO_INSTALL=1.

COMPILE := $(MAKE) --no-print-directory -f .make/compile.mk $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
C_FILES = $(shell find src tests -name '*.[ch]')

.PHONY: all run test check lint format bench coverage clean

all:
	@.make/packages build
	@$(COMPILE) program
	@ln -f build/release/ogive build/ogive

run: all
	@build/ogive

test:
	@.make/packages build test
	@$(COMPILE) FLAVOUR=asan tests
	@$(COMPILE) FLAVOUR=tsan tests
	@tests/run $(ONLY)

check: all
	@.make/packages test
	@$(COMPILE) tests
	@build/release/run-tests $(ONLY)

lint:
	@.make/packages build lint
	@clang-format --dry-run --Werror $(C_FILES)
	@luacheck --quiet --no-color lua themes tests
	@$(COMPILE) tidy

format:
	@clang-format -i $(C_FILES)

bench: all
	@.make/packages bench
	@tests/bench/run $(ONLY)

coverage: all
	@$(COMPILE) build/release/run-coverage
	@build/release/run-coverage $(ONLY)

clean:
	rm -rf build
