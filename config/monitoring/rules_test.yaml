# promtool test rules rules_test.yaml
rule_files: [rules.yaml]
evaluation_interval: 5m
tests:
- name: a fleet with nothing wrong, and changes that wait as users wish
  interval: 1m
  input_series:
  - {series: 'plumb_leader{lease="plumb",pod="a"}', values: 1x10 0x110}
  - {series: 'plumb_leader{lease="plumb",pod="b"}', values: 0x10 1x110}
  - {series: 'plumb_targets{state="Unreachable"}', values: 0x110 1x9}
  - {series: 'plumb_failing_objects{kind="Config",reason="Suspended"}', values: 1x120}
  - {series: 'plumb_target_conditions{condition="Held"}', values: 1x120}
  - {series: 'plumb_deviations{state="accepted"}', values: 1x120}
  - {series: 'plumb_writes_total{result="failed"}', values: 0x110 1x10}
  - {series: 'plumb_revert_duration_seconds_bucket{le="1"}', values: 0+1x120}
  - {series: 'plumb_revert_duration_seconds_bucket{le="+Inf"}', values: 0+1x120}
  - {series: 'plumb_rollout_phase{set_namespace="n",set="a",phase="Waiting",reason="OutsideWindow"}', values: 1x120}
  - {series: 'plumb_rollout_phase{set_namespace="n",set="b",phase="Paused",reason="Suspended"}', values: 1x120}
  promql_expr_test:
  - {expr: 'count_over_time(ALERTS{alertstate="firing"}[2h])', eval_time: 2h, exp_samples: []}

- name: no plumb
  promql_expr_test:
  - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 10m
    exp_samples: [{labels: '{alertname="PlumbAbsent"}', value: 1}]

- name: a shard that has gone, beside one that leads
  interval: 1m
  input_series:
  - {series: 'plumb_leader{lease="plumb"}', values: 1x20}
  - {series: 'plumb_leader{lease="plumb-east"}', values: 1x5 stale}
  alert_rule_test:
  - alertname: PlumbNoLeader
    eval_time: 20m
    exp_alerts:
    - exp_labels: {severity: warning, lease: plumb-east}
      exp_annotations:
        summary: No replica leads Lease plumb-east
        description: Its Targets are neither watched nor written. See the log of its replicas.

- name: a day with everything wrong
  interval: 5m
  input_series:
  - {series: 'plumb_leader{lease="plumb"}', values: 1x300}
  - {series: 'plumb_targets{state="Unreachable"}', values: 2x300}
  - {series: 'plumb_failing_objects{kind="Target",reason="Unreachable"}', values: 2x300}
  - {series: 'plumb_failing_objects{kind="Config",reason="Refused"}', values: 1x300}
  - {series: 'plumb_failing_objects{kind="Config",reason="Flapping"}', values: 1x300}
  - {series: 'plumb_target_conditions{condition="ConfigLost"}', values: 1x300}
  - {series: 'plumb_deviations{state="accepted"}', values: 1x300}
  - {series: 'plumb_writes_total{result="failed"}', values: 0+5x300}
  - {series: 'plumb_revert_duration_seconds_bucket{le="30"}', values: 0x300}
  - {series: 'plumb_revert_duration_seconds_bucket{le="60"}', values: 0+1x300}
  - {series: 'plumb_revert_duration_seconds_bucket{le="+Inf"}', values: 0+1x300}
  - {series: 'plumb_rollout_phase{set_namespace="n",set="a",phase="Halted",reason="Halted"}', values: 1x300}
  - {series: 'plumb_rollout_phase{set_namespace="n",set="b",phase="Waiting",reason="GateUnavailable"}', values: 1x300}
  promql_expr_test:
  - expr: *firing
    eval_time: 24h30m
    exp_samples:
    - {labels: '{alertname="PlumbTargetsUnreachable"}', value: 1}
    - {labels: '{alertname="PlumbObjectsFailing"}', value: 1}
    - {labels: '{alertname="PlumbFlapping"}', value: 1}
    - {labels: '{alertname="PlumbTargetCondition"}', value: 1}
    - {labels: '{alertname="PlumbWritesFailing"}', value: 1}
    - {labels: '{alertname="PlumbRevertsSlow"}', value: 1}
    - {labels: '{alertname="PlumbDeviationsStanding"}', value: 1}
    - {labels: '{alertname="PlumbRolloutStopped"}', value: 1}
    - {labels: '{alertname="PlumbRolloutBlocked"}', value: 1}
