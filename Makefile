# Each target sets up what it needs. See README.md.

CARGO := scripts/cargo.sh
MAPLENS := target/release/maplens

.PHONY: demo build test

demo: build
	$(MAPLENS) demo --out target/demo

build:
	$(CARGO) build --locked --release -p maplens

test:
	$(CARGO) test --locked --workspace
