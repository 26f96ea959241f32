name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Warnings are denied, and a newer compiler brings new ones.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  advisories:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check advisories
          rust-version: ${{ env.RUSTUP_TOOLCHAIN }}

  sql-server:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        version: [2019, 2022]
    services:
      sql:
        image: mcr.microsoft.com/mssql/server:${{ matrix.version }}-latest
        env:
          ACCEPT_EULA: Y
          # Guards nothing: the server lives as long as the job, on loopback.
          MSSQL_SA_PASSWORD: Scratch-server-1
        ports:
          - 127.0.0.1:1433:1433
        options: >-
          --health-cmd "/opt/mssql-tools18/bin/sqlcmd -C -S localhost -U sa -P Scratch-server-1 -Q 'SELECT 1'"
          --health-interval 5s
          --health-retries 30
    env:
      MAPLENS_REQUIRE_PREBUILT: "1"
      MAPLENS_TEST_SQLSERVER: Server=127.0.0.1,1433;User ID=sa;Password=Scratch-server-1;TrustServerCertificate=True
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - name: The whole suite, on SQL Server
        run: scripts/cargo.sh test --locked --workspace
      - name: The tests that only SQL Server can run
        run: bash .ci/checks/tsql-server.sh
      - name: The server restarted under a collector
        env:
          MAPLENS_TEST_SQLSERVER_RESTART: docker restart ${{ job.services.sql.id }}
        run: scripts/cargo.sh test --locked --workspace --tests -- --ignored it_outlasts_a_server
