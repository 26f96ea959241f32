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

      - alert: MapLoopHung
        expr: maplens_loop_hung == 1
        labels: {severity: critical}
        annotations:
          summary: "A loop of {{ $labels.server }} is hung, so its players are frozen. `maplens top` says in what."

      - alert: MapLoopStalled
        expr: max_over_time(maplens_loop_longest_stall_seconds[5m]) >= 1
        labels: {severity: warning}
        annotations:
          summary: "A loop of {{ $labels.server }} froze for {{ $value | humanizeDuration }}. `maplens lag` says why."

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
      # One that has answered and no longer does, one that cannot be reached, or none at all.
      - alert: MaplensCollectorDown
        expr: >-
          (max_over_time(maplens_collector_store_up[1d]) unless maplens_collector_store_up)
          or on (job, instance) up{job=~".*maplens.*"} == 0
          or on () absent(maplens_collector_store_up)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ with $labels.instance }}The collector on {{ . }} does not answer, so its host may be down, and no alert about its servers can fire.{{ else }}No maplens collector answers, so no other maplens alert can fire.{{ end }}"

      # Three commits at the default interval.
      - alert: MaplensCollectorBehind
        expr: maplens_collector_lag_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: "The store is {{ $value | humanizeDuration }} behind the spool. The collector's log says why."

      # increase() misses a series' first value, which holds what was lost before the collector started.
      - alert: MaplensProbeDropping
        expr: >-
          increase(maplens_probe_dropped_events_total[15m]) > 0
          or increase(maplens_probe_dropped_frames_total[15m]) > 0
          or increase(maplens_probe_dropped_maps_total[15m]) > 0
          or (maplens_probe_dropped_events_total > 0 unless maplens_probe_dropped_events_total offset 15m)
          or (maplens_probe_dropped_frames_total > 0 unless maplens_probe_dropped_frames_total offset 15m)
          or (maplens_probe_dropped_maps_total > 0 unless maplens_probe_dropped_maps_total offset 15m)
        labels: {severity: warning}
        annotations:
          summary: "The probe of {{ $labels.server }} dropped telemetry. `maplens status` says what."
