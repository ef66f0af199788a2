# Compiles one flavour of the program and its tests into $(OUT). The top Makefile calls this after set-up.

FLAVOUR ?= release
OUT := build/$(FLAVOUR)

PKG_CONFIG ?= pkg-config
MACHINE := $(shell $(CC) -dumpmachine)
LUA := $(shell PKG_CONFIG='$(PKG_CONFIG)' .make/lua-package)
LIBRARIES := glib-2.0 gsl ncursesw $(LUA) jansson libzip zlib expat sqlite3
OLDEST := glib-2.0 >= 2.72, gsl >= 2.7, jansson >= 2.13, libzip >= 1.7, sqlite3 >= 3.37, pangocairo >= 1.50
UNMET := $(shell $(PKG_CONFIG) --print-errors --exists '$(OLDEST)' 2>&1)
$(if $(UNMET),$(error $(UNMET). On an older system, use the archive or conda: see man/ogive-install.7))
TEST_LIBRARIES := $(shell $(PKG_CONFIG) --exists libsixel && echo libsixel)
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wpointer-arith -Wwrite-strings \
            -Wstrict-prototypes -Wmissing-prototypes -Wimplicit-fallthrough $(if $(WERROR),-Werror)

release_FLAGS := -O2
# Reports need only line numbers, and tracking variables through the unrolled loops takes minutes.
asan_FLAGS := -O2 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
tsan_FLAGS := -O2 -g1 -fsanitize=thread
fuzz_FLAGS := $(asan_FLAGS) -fsanitize=fuzzer-no-link -w
portable_FLAGS := -O2 -DPORTABLE
arm64_FLAGS := -O2
macos_FLAGS := -O0 -g0 -Werror

# Only src/system asks for GNU's extensions, and nothing may use more of GLib than Ubuntu 22.04 has.
FEATURES := -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
            -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72
HEADERS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(LIBRARIES) $(TEST_LIBRARIES) pangocairo))
LANGUAGE := -std=gnu11 -fsigned-char $(FEATURES) -Isrc -Itests -fopenmp-simd $(WARNINGS) $(HEADERS) $(CPPFLAGS)
FLAGS := -g -pthread -fPIC -fvisibility=hidden -fno-math-errno -fno-trapping-math $($(FLAVOUR)_FLAGS) $(CFLAGS)

# The Lua module uses the Lua that loads it. It stays in memory to the end, as its worker threads do.
ifeq ($(findstring -apple-,$(MACHINE)),)
LINK := -Wl,--as-needed,-z,relro
SYSTEM_LIBRARIES := -ldl -lutil
AS_MODULE := -shared -Wl,-z,nodelete,--version-script=.make/module.map
else
# Rows of tables leave out their last fields, which clang alone remarks on.
LANGUAGE += -Wno-missing-field-initializers
AS_MODULE := -bundle -undefined dynamic_lookup
endif
LINK += $(LDFLAGS) $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lreadline -lcsv -lreadstat -lm $(SYSTEM_LIBRARIES)

SOURCES := $(sort $(shell find src -name '*.c'))
TEST_SOURCES := $(sort $(shell find tests -name '*.c' -not -path 'tests/bench/*' -not -path 'tests/mocks/*' -not -path 'tests/fuzz/*_main.c'))
BUNDLED := $(sort $(shell find datasets lua themes -type f -not -name README.md -not -name ".*"))
ALL_OBJECTS := $(SOURCES:%.c=$(OUT)/%.o) $(OUT)/bundle.o
OBJECTS := $(filter-out $(OUT)/src/module/%,$(ALL_OBJECTS))
MODULE_OBJECTS := $(filter-out $(foreach folder,panes term cli,$(OUT)/src/$(folder)/%),$(ALL_OBJECTS)) \
                  $(OUT)/src/cli/report.o
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(OUT)/%.o)

.PHONY: program objects tests tidy always
program: $(OUT)/ogive $(OUT)/ogive.so
	@:
objects: $(ALL_OBJECTS)
	@:
tests: program $(OUT)/run-tests
	@:

$(OUT)/ogive: $(OBJECTS)
$(OUT)/run-tests: $(filter-out %/cli/main.o,$(OBJECTS)) $(TEST_OBJECTS)
$(OUT)/run-coverage: $(filter-out %/cli/main.o,$(OBJECTS)) $(addprefix $(OUT)/tests/,bench/coverage.o bench/paper_designs.o support/test.o support/operate.o support/banks.o)
$(OUT)/run-calibration: $(filter-out %/cli/main.o,$(OBJECTS)) $(addprefix $(OUT)/tests/,bench/calibration.o support/test.o support/operate.o)
$(OUT)/run-stress: $(filter-out %/cli/main.o,$(OBJECTS)) $(addprefix $(OUT)/tests/,fuzz/stress_main.o support/test.o support/drive.o)
$(OUT)/run-fuzz: $(filter $(MODULE_OBJECTS) %/cli/command.o %/cli/interrupt.o %/cli/notes.o %/cli/workspaces.o,$(OBJECTS)) $(addprefix $(OUT)/tests/fuzz/,fuzz_main.o targets.o workspaces.o)
$(OUT)/run-tests: LINK += -lsixel
$(OUT)/run-fuzz: LINK += -fsanitize=fuzzer
$(OUT)/ogive $(OUT)/run-tests $(OUT)/run-coverage $(OUT)/run-calibration $(OUT)/run-stress $(OUT)/run-fuzz:
	@echo "  link $@"
	@$(CC) $(FLAGS) $^ $(LINK) -o $@

$(OUT)/ogive.so: $(MODULE_OBJECTS)
	@echo "  link $@"
	@$(CC) $(FLAGS) $(AS_MODULE) $^ $(filter-out -llua%,$(LINK)) -o $@

# Files named *_avx2.c and *_avx512.c are chosen at run time, so the program still runs on any x86-64.
ifneq ($(and $(filter x86_64-%,$(MACHINE)),$(filter-out portable,$(FLAVOUR))),)
%_avx2.o: FLAGS += -mavx2 -mfma
%_avx512.o: FLAGS += -mavx512vl -mavx512dq -mavx512bw -mfma -mprefer-vector-width=512
endif

# Objects are made again when the command that makes them changes.
COMMAND := $(filter-out -Werror -g -g0 -g1,$(CC) $(LANGUAGE) $(FLAGS))
$(OUT)/command: always
	@mkdir -p $(@D)
	@echo '$(subst ',,$(COMMAND))' >$@.new
	@cmp -s $@.new $@ || cp $@.new $@

$(OUT)/%.o: %.c $(OUT)/command
	@echo "  cc   $< ($(FLAVOUR))"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(FLAGS) -MMD -MP -c $< -o $@

$(OUT)/bundle.c: always
	@mkdir -p $(@D)
	@.make/bundle $(BUNDLED) >$@.new
	@cmp -s $@.new $@ || cp $@.new $@
$(OUT)/bundle.o: $(OUT)/bundle.c $(BUNDLED)
	@$(CC) $(LANGUAGE) $(FLAGS) -c $< -o $@

# A file is tidied again when its object is remade, which covers the headers it includes.
# The analyzer's budget for each function is cut, or the whole would take half an hour.
tidy: $(patsubst %.c,$(OUT)/%.tidy,$(SOURCES) $(TEST_SOURCES))
$(OUT)/%.tidy: %.c $(OUT)/%.o .clang-tidy
	@echo "  tidy $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) -Xclang -analyzer-config -Xclang max-nodes=10000 2>$@.log || { cat $@.log; false; }
	@touch $@

.SECONDARY:
-include $(ALL_OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d) $(wildcard $(OUT)/tests/bench/*.d) $(wildcard $(OUT)/tests/fuzz/*_main.d)
