# Builds the plugin against a Hercules tree that is already built. See docs/hercules.md.

ifndef HERCULES
$(error Name your Hercules folder: make HERCULES=/path/to/Hercules)
endif

ROOT := $(abspath ../..)
HERCULES_BUILD ?= $(HERCULES)/build
HERCULES_PLUGINS ?= $(HERCULES)/bin/herc-plugins
OUT ?= $(ROOT)/target/hercules
PROBE_LIBRARY ?= $(ROOT)/target/release/libmaplens_ffi.a

# The server's structs depend on PACKETVER and the like, so the plugin takes the same definitions.
COMMANDS := $(HERCULES_BUILD)/compile_commands.json
DEFINES := $(shell grep -sm1 'command.*/map-server.dir/' '$(COMMANDS)' | grep -o ' -D[^ ]*')
ifeq ($(DEFINES),)
$(error $(COMMANDS) does not describe a map server. Set HERCULES_BUILD to Hercules' CMake build folder)
endif

VERSION := $(shell sed -n 's/^version = //p' $(ROOT)/Cargo.toml)
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter -Werror
INCLUDES := -I $(ROOT)/probe/ffi/include -isystem '$(HERCULES)/src' -isystem '$(HERCULES)/3rdparty'
# Hercules unloads plugins while it still calls the functions that this one wraps.
LINKING := -shared -Wl,-z,nodelete -Wl,--exclude-libs,ALL -Wl,--gc-sections -Wl,--no-undefined

.PHONY: plugin install

# Always built afresh: it takes seconds, and any header of the server may have changed.
plugin: $(PROBE_LIBRARY)
	mkdir -p '$(OUT)'
	$(CC) -std=gnu11 -fPIC -fvisibility=hidden -fsigned-char -fno-strict-aliasing $(CFLAGS) \
		$(WARNINGS) $(DEFINES) -DMAPLENS_VERSION='$(VERSION)' $(INCLUDES) \
		src/*.c src/portable/*.c $(PROBE_LIBRARY) $(LINKING) \
		-lpthread -ldl -lm -o '$(OUT)/maplens.so'

# `install` replaces the file rather than writing into it, which would crash a running server.
install: plugin
	install -D '$(OUT)/maplens.so' '$(HERCULES_PLUGINS)/maplens.so'
	test -e '$(HERCULES)/conf/import/maplens.conf' || cp maplens.conf '$(HERCULES)/conf/import/'

.PHONY: $(ROOT)/target/release/libmaplens_ffi.a
$(ROOT)/target/release/libmaplens_ffi.a:
	$(MAKE) -C $(ROOT) -f probe/probe.mk probe-lib
