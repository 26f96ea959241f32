FROM rust:1-bookworm AS build
# npm fetches DuckDB's prebuilt library.
RUN apt-get update && apt-get install --yes --no-install-recommends npm
WORKDIR /source
COPY . .
RUN MAPLENS_REQUIRE_PREBUILT=1 make build

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --mode=0777 /var/spool/maplens /var/lib/maplens
# The binary looks for the library in its own folder.
COPY --from=build /source/target/release/maplens /source/target/release/libduckdb.so /usr/local/bin/
# In the volume, so that it outlives the container.
ENV MAPLENS_KEY_FILE=/var/lib/maplens/maplens-player.key
# The user of .NET's container images.
USER 1654:1654
ENTRYPOINT ["maplens"]
