# Prometheus alert rules for `maplens collect --watch --metrics`. See docs/monitoring.md.
groups:
  - name: maplens-game
    rules:
      - alert: MapServerSilent
        expr: maplens_server_silent == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.server }} stopped reporting without shutting down: it has crashed or hung."

      - alert: MapLoopOverloaded
        expr: maplens_loop_load > 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A loop of {{ $labels.server }} is at {{ $value | humanizePercentage }} of its budget, so players feel lag. Run `maplens top`."

      - alert: MapLoopNearlyFull
        expr: avg_over_time(maplens_loop_load[15m]) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A loop of {{ $labels.server }} averages {{ $value | humanizePercentage }} of its budget. Run `maplens split`."

  - name: maplens-telemetry
    rules:
      - alert: MaplensCollectorDown
        expr: absent(maplens_collector_store_up)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No maplens collector answers, so no other maplens alert can fire."

      # Three commits at the default interval.
      - alert: MaplensCollectorBehind
        expr: maplens_collector_lag_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: "The store is {{ $value | humanizeDuration }} behind the spool. The collector's log says why."

      - alert: MaplensProbeDropping
        expr: >-
          increase(maplens_probe_dropped_events_total[15m]) > 0
          or increase(maplens_probe_dropped_frames_total[15m]) > 0
          or increase(maplens_probe_dropped_maps_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The probe of {{ $labels.server }} dropped telemetry. `maplens status` says what."
