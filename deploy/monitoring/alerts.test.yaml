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

  - name: a hung loop fires at once
    interval: 1m
    input_series:
      - {series: 'maplens_loop_hung{server="a",loop="east"}', values: 0 0 1 1 0}
      - {series: 'maplens_loop_hung{server="a",loop="west"}', values: 0+0x4}
    alert_rule_test:
      - {eval_time: 1m, alertname: MapLoopHung}
      - eval_time: 2m
        alertname: MapLoopHung
        exp_alerts:
          - exp_labels: {server: a, loop: east, severity: critical}
            exp_annotations:
              summary: "A loop of a is hung, so its players are frozen. `maplens top` says in what."
      - {eval_time: 4m, alertname: MapLoopHung}

  - name: a stall of a second fires for five minutes, and a shorter one does not
    interval: 1m
    input_series:
      - {series: 'maplens_loop_longest_stall_seconds{server="long"}', values: 0 4.1 0+0x8}
      - {series: 'maplens_loop_longest_stall_seconds{server="short"}', values: 0.4+0x10}
    alert_rule_test:
      - eval_time: 4m
        alertname: MapLoopStalled
        exp_alerts:
          - exp_labels: {server: long, severity: warning}
            exp_annotations:
              summary: "A loop of long froze for 4.1s. `maplens lag` says why."
      - {eval_time: 7m, alertname: MapLoopStalled}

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

  - name: one of two hosts dies
    interval: 1m
    input_series:
      - {series: 'maplens_collector_store_up{job="games",instance="east"}', values: 1+0x20}
      - {series: 'maplens_collector_store_up{job="games",instance="west"}', values: 1+0x9 stale}
    alert_rule_test:
      - {eval_time: 14m, alertname: MaplensCollectorDown}
      - eval_time: 15m
        alertname: MaplensCollectorDown
        exp_alerts:
          - exp_labels: {job: games, instance: west, severity: warning}
            exp_annotations:
              summary: &west-is-down "The collector on west does not answer, so its host may be down, and no alert about its servers can fire."

  - name: one of two hosts has never answered
    interval: 1m
    input_series:
      - {series: 'maplens_collector_store_up{job="maplens",instance="east"}', values: 1+0x9}
      - {series: 'up{job="maplens",instance="east"}', values: 1+0x9}
      - {series: 'up{job="maplens",instance="west"}', values: 0+0x9}
      - {series: 'up{job="node",instance="web"}', values: 0+0x9}
    alert_rule_test:
      - eval_time: 6m
        alertname: MaplensCollectorDown
        exp_alerts:
          - exp_labels: {job: maplens, instance: west, severity: warning}
            exp_annotations: {summary: *west-is-down}

  - name: new drops fire, and old ones do not
    interval: 1m
    input_series:
      - {series: 'maplens_probe_dropped_frames_total{server="new"}', values: 0+0x19 3+0x30}
      - {series: 'maplens_probe_dropped_events_total{server="old"}', values: 9+0x50}
    alert_rule_test:
      - eval_time: 22m
        alertname: MaplensProbeDropping
        exp_alerts:
          - exp_labels: {server: new, severity: warning}
            exp_annotations:
              summary: "The probe of new dropped telemetry. `maplens status` says what."
      - {eval_time: 45m, alertname: MaplensProbeDropping}

  - name: frames that were lost before the collector started fire
    interval: 1m
    input_series:
      - {series: 'maplens_probe_dropped_frames_total{server="lost"}', values: _x30 40+0x30}
      - {series: 'maplens_probe_dropped_frames_total{server="whole"}', values: _x30 0+0x30}
    alert_rule_test:
      - eval_time: 31m
        alertname: MaplensProbeDropping
        exp_alerts:
          - exp_labels: {server: lost, severity: warning}
            exp_annotations:
              summary: "The probe of lost dropped telemetry. `maplens status` says what."
      - {eval_time: 46m, alertname: MaplensProbeDropping}
