# The probe's targets, to be run from the repository's root. None of them needs DuckDB.

.PHONY: bench-probe nupkg probe-header probe-lib

PROBE_RID := $(shell uname -sm | sed 's/Linux/linux/; s/Darwin/osx/; s/x86_64/x64/; s/aarch64/arm64/; s/ /-/')
PROBE_LIB := libmaplens_ffi.$(if $(filter osx-%,$(PROBE_RID)),dylib,so)
PROBE_BENCH := cargo run --locked --release --manifest-path benches/probe/Cargo.toml --target-dir target/probe-benches
PROBE_HEADER := probe/ffi/include/maplens.h
PROBE_BINDINGS := probe/dotnet/MapLens.Probe/Bindings.g.cs
CBINDGEN_VERSION := 0.29.4
CBINDGEN_ROOT := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/maplens/cbindgen-$(CBINDGEN_VERSION)
# conda-forge's .NET 8 SDK, whose packages serve the most hosts, or else the machine's own.
DOTNET := bash -c '! command -v micromamba >/dev/null || . .ci/dotnet.sh && dotnet "$$@"' dotnet

# A missed target fails the run, but only after the other benchmarks have had their turn.
bench-probe: nupkg
	missed=0; \
	$(PROBE_BENCH) --bin hooks -- target/bench/probe.json || missed=1; \
	$(PROBE_BENCH) --bin world -- target/bench/probe-world.json || missed=1; \
	$(DOTNET) run --configuration Release --project benches/probe/dotnet -- \
		target/bench/probe-dotnet.json || missed=1; \
	exit $$missed

# The shared and the static library, in target/release.
probe-lib:
	cargo build --locked --release -p maplens-ffi

# NuGet takes a version that it has unpacked once to be unchanged, so that copy goes.
nupkg: probe-lib
	mkdir -p target/runtimes/$(PROBE_RID)/native
	cp target/release/$(PROBE_LIB) target/runtimes/$(PROBE_RID)/native/
	rm -rf target/dotnet/packages
	$(DOTNET) pack probe/dotnet/MapLens.Probe --output target/nupkg
	$(DOTNET) pack probe/dotnet/MapLens.Hosting --output target/nupkg

# The C header, and from it the C# declarations.
probe-header: $(CBINDGEN_ROOT)/bin/cbindgen
	$< --config probe/ffi/cbindgen.toml --output $(PROBE_HEADER) probe/ffi/src/lib.rs
	probe/dotnet/bindings.py $(PROBE_HEADER) > $(PROBE_BINDINGS)

$(CBINDGEN_ROOT)/bin/cbindgen:
	cargo install --locked --debug --root $(CBINDGEN_ROOT) cbindgen@$(CBINDGEN_VERSION)
