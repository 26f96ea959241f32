# Builds the plugin against a Hercules tree that is already built. See docs/ragnarok.md.

ifndef HERCULES
$(error Name your Hercules folder: make HERCULES=/path/to/Hercules)
endif

# A relative path starts where the command was typed, which `make -C` has left.
as_typed = $(if $(filter /%,$(firstword $(1))),$(1),$(or $(PWD),.)/$(1))

TREE := $(call as_typed,$(HERCULES))
BUILD := $(if $(HERCULES_BUILD),$(call as_typed,$(HERCULES_BUILD)),$(TREE)/build)

# The release archive has this file, which names its own library and header.
-include archive.mk
ROOT := ../..
VERSION ?= $(shell sed -n 's/^version = "\(.*\)"/\1/p' $(ROOT)/Cargo.toml)
PROBE_INCLUDE ?= $(ROOT)/probe/ffi/include
PROBE_LIBRARY ?= $(ROOT)/target/release/libmaplens_ffi.a

# The server's structs depend on PACKETVER and the like, so the plugin takes the same definitions.
# Releases up to v2026.04 are built by ./configure, and later ones by CMake.
ifneq ($(shell ls '$(TREE)/configure' 2>/dev/null),)
COMMANDS := $(TREE)/src/map/Makefile
COMPILE_LINE := (CC).* -c .*OUTPUT_OPTION
PLUGINS := $(TREE)/plugins
else
COMMANDS := $(BUILD)/compile_commands.json
COMPILE_LINE := command.*/map-server.dir/
PLUGINS := $(TREE)/bin/herc-plugins
endif
ifdef HERCULES_PLUGINS
PLUGINS := $(call as_typed,$(HERCULES_PLUGINS))
endif

DEFINES := $(shell grep -sm1 '$(COMPILE_LINE)' '$(COMMANDS)' | grep -o ' -D[^ ]*')
ifeq ($(DEFINES),)
$(error $(COMMANDS) does not describe a map server. Build Hercules first, or name its CMake folder in HERCULES_BUILD)
endif
# The function got its underscore in v2026.07.
DEFINES += -DDELETE_TIMER=$(shell grep -om1 '[*]delete_\?' '$(TREE)/src/common/timer.h' | tr -d '*')

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter
INCLUDES := -iquote src -iquote ../eathena/src -I $(PROBE_INCLUDE) \
	-isystem '$(TREE)/src' -isystem '$(TREE)/3rdparty'
SOURCES := $(filter-out %_windows.c,$(wildcard src/*.c ../eathena/src/*.c))
# Hercules unloads plugins while it still calls the functions that this one wraps.
LINKING := -shared -Wl,-z,nodelete -Wl,--exclude-libs,ALL -Wl,--gc-sections -Wl,--no-undefined

.PHONY: plugin install

OUT ?= $(ROOT)/target/hercules
plugin: PLUGIN = $(OUT)/maplens.so
# Writing into the old file would crash a running server, so `install` replaces it.
install: PLUGIN = $(PLUGINS)/maplens.so.new

# Always built afresh: it takes seconds, and any header of the server may have changed.
define compile
	mkdir -p "$$(dirname '$(PLUGIN)')"
	$(CC) -std=gnu11 -fPIC -fvisibility=hidden -fsigned-char -fno-strict-aliasing $(CFLAGS) \
		$(WARNINGS) $(DEFINES) -DMAPLENS_VERSION='"$(VERSION)"' $(INCLUDES) \
		$(SOURCES) $(PROBE_LIBRARY) $(LINKING) -lpthread -ldl -lm -o '$(PLUGIN)'
endef

plugin: $(PROBE_LIBRARY)
	$(compile)

install: $(PROBE_LIBRARY)
	$(compile)
	mv '$(PLUGIN)' '$(PLUGINS)/maplens.so'
	test -e '$(TREE)/conf/import/maplens.conf' || cp ../eathena/maplens.conf '$(TREE)/conf/import/'

.PHONY: $(ROOT)/target/release/libmaplens_ffi.a
$(ROOT)/target/release/libmaplens_ffi.a:
	$(MAKE) -C $(ROOT) -f probe/probe.mk probe-lib
