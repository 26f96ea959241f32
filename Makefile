# Each target sets up what it needs. See README.md and docs/install.md.

CARGO := scripts/cargo.sh

.PHONY: demo build test dist bench bench-store

demo: build
	target/release/maplens demo

build:
	$(CARGO) build --locked --release -p maplens

test:
	$(CARGO) test --locked --workspace

dist: build
	scripts/dist.sh

include probe/probe.mk

# Benchmarks must not share the machine.
.NOTPARALLEL:

bench: bench-probe build
	benches/main_job.py
	$(CARGO) bench --locked --profile test --workspace --bench advice -- maplens-demo/maplens.duckdb 2026-06-20 15m
	benches/split.py --store maplens-demo/maplens.duckdb

# Apart from the others, since it simulates a year.
bench-store: build
	$(CARGO) build --locked --release -p maplens-store --example simulate-spool
	benches/store.py
