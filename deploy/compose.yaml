# The collector, beside a game server that mounts the same spool. See docs/collector.md.
services:
  maplens-collector:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command:
      - collect
      - --watch
      - /var/spool/maplens
      - --log-format=json
      - --metrics=0.0.0.0:9464
    environment:
      MAPLENS_STORE: ${MAPLENS_STORE:?name a connection string, or /var/lib/maplens/maplens.duckdb}
    # The game server's user, so that it may mark and delete the spool's files.
    user: ${MAPLENS_USER:-1654:1654}
    volumes:
      - spool:/var/spool/maplens
      - store:/var/lib/maplens
      # For `ServerCertificate=/etc/maplens/mssql.pem` in the connection string.
      - ${MAPLENS_SQL_CERTIFICATE:-/dev/null}:/etc/maplens/mssql.pem:ro
    # So that `Server=host.docker.internal` reaches this machine on Linux too.
    extra_hosts:
      - host.docker.internal:host-gateway
    ports:
      - 127.0.0.1:9464:9464
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    # Time for the last commit. Being killed after it loses nothing.
    stop_grace_period: 2m

volumes:
  spool:
    # Without a name, Compose would put the project's before it, and nobody else would share it.
    name: ${MAPLENS_SPOOL_VOLUME:-spool}
  store:
