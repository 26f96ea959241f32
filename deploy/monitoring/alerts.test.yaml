# For `promtool test rules`. Each alert is silent on a healthy twin, and before its time.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a crash fires after two minutes, and a clean stop never does
    interval: 1m
    input_series:
      - {series: 'maplens_server_silent{server="crashed"}', values: 0 0 1+0x5}
      - {series: 'maplens_server_silent{server="stopped"}', values: 0+0x7}
    alert_rule_test:
      - {eval_time: 3m, alertname: MapServerSilent}
      - eval_time: 4m
        alertname: MapServerSilent
        exp_alerts:
          - exp_labels: {server: crashed, severity: critical}
            exp_annotations:
              summary: "crashed stopped reporting without shutting down: it has crashed or hung."

  - name: a lasting load fires, and one slow minute does not
    interval: 1m
    input_series:
      - {series: 'maplens_loop_load{server="a",loop="east"}', values: 1.2+0x20}
      - {series: 'maplens_loop_load{server="a",loop="west"}', values: 0.5 1.5 0.5+0x18}
    alert_rule_test:
      - eval_time: 3m
        alertname: MapLoopOverloaded
        exp_alerts:
          - exp_labels: {server: a, loop: east, severity: critical}
            exp_annotations:
              summary: "A loop of a is at 120% of its budget, so players feel lag. Run `maplens top`."
      - {eval_time: 14m, alertname: MapLoopNearlyFull}
      - eval_time: 20m
        alertname: MapLoopNearlyFull
        exp_alerts:
          - exp_labels: {server: a, loop: east, severity: warning}
            exp_annotations:
              summary: "A loop of a averages 120% of its budget. Run `maplens split`."

  - name: a collector that falls behind and then goes away
    interval: 1m
    input_series:
      - {series: maplens_collector_store_up, values: 0+0x20 stale}
      - {series: maplens_collector_lag_seconds, values: 0+60x20 stale}
    alert_rule_test:
      - {eval_time: 15m, alertname: MaplensCollectorBehind}
      - eval_time: 16m
        alertname: MaplensCollectorBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The store is 16m 0s behind the spool. The collector's log says why."
      - {eval_time: 25m, alertname: MaplensCollectorDown}
      - eval_time: 26m
        alertname: MaplensCollectorDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "No maplens collector answers, so no other maplens alert can fire."

  - name: new drops fire, and old ones do not
    interval: 1m
    input_series:
      - {series: 'maplens_probe_dropped_frames_total{server="new"}', values: 0+0x5 3+0x30}
      - {series: 'maplens_probe_dropped_events_total{server="old"}', values: 9+0x36}
    alert_rule_test:
      - eval_time: 7m
        alertname: MaplensProbeDropping
        exp_alerts:
          - exp_labels: {server: new, severity: warning}
            exp_annotations:
              summary: "The probe of new dropped telemetry. `maplens status` says what."
      - {eval_time: 30m, alertname: MaplensProbeDropping}
