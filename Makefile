# Each target sets up what it needs. See README.md and docs/install.md.

CARGO := scripts/cargo.sh

.PHONY: demo build test dist bench bench-advice bench-store bench-scale

demo: build
	target/release/maplens demo

build:
	$(CARGO) build --locked --release -p maplens

test:
	$(CARGO) test --locked --workspace

dist: build probe-lib
	if command -v dotnet || command -v micromamba; then $(MAKE) nupkg; fi
	scripts/dist.sh

include probe/probe.mk

# Benchmarks must not share the machine.
.NOTPARALLEL:

# A missed target fails the run, but only after the other benchmarks have had their turn.
bench: build
	missed=0; \
	$(MAKE) bench-probe || missed=1; \
	cargo bench --locked -p maplens-keeper --bench keeper || missed=1; \
	benches/main_job.py || missed=1; \
	benches/imports.py || missed=1; \
	$(MAKE) bench-advice || missed=1; \
	benches/split.py --store maplens-demo/maplens.duckdb || missed=1; \
	exit $$missed

# A store, the last day to fit on, and baselines.
ADVICE := maplens-demo/maplens.duckdb 2026-06-20 15m

# The tests' libraries are at hand, and only the forecast's own code needs optimising.
bench-advice: build
	$(CARGO) bench --locked --profile test --workspace --bench advice \
		$(foreach crate,keeper reports,--config profile.test.package.maplens-$(crate).opt-level=2) -- $(ADVICE)

# Apart from the others, since it simulates a year.
bench-store: build
	$(CARGO) build --locked --release -p maplens-sample --examples
	benches/store.py --keep target/bench

bench-scale: build
	benches/scale.py
