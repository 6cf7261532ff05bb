# No alert here is "critical". A rollout's alert gate stops at those, and a
# rollout may be what mends the trouble that these tell of.
groups:
- name: plumb
  rules:
  - alert: PlumbAbsent
    expr: absent(plumb_leader)
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Prometheus scrapes no plumb
      description: Drift may be going unseen. Check that plumb runs, and has --metrics-address.
  - alert: PlumbNoLeader
    expr: max by (lease) (max_over_time(plumb_leader[6h])) unless on (lease) plumb_leader == 1
    for: 2m
    labels: {severity: warning}
    annotations:
      summary: No replica leads Lease {{ $labels.lease }}
      description: Its Targets are neither watched nor written. See the log of its replicas.
  - alert: PlumbTargetsUnreachable
    expr: sum(plumb_targets{state="Unreachable"}) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: plumb cannot reach or log in to {{ $value }} of its devices
      description: plumb status lists them.
  - alert: PlumbObjectsFailing
    # The other reasons are a user's wish, or have an alert of their own.
    expr: >-
      sum by (kind, reason) (plumb_failing_objects{reason!~"Suspended|AwaitingApproval|Unreachable|LoginFailed|Untrusted|Unconfirmed|ConfigLost|Flapping"}) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.kind }}s that are {{ $labels.reason }}: {{ $value }}"
      description: plumb get plumb lists them, each with its cause.
  - alert: PlumbFlapping
    # A flapping path is tried again now and then, so the gauge comes and goes.
    expr: sum(max_over_time(plumb_failing_objects{reason="Flapping"}[10m])) > 0
    labels: {severity: warning}
    annotations:
      summary: Something keeps undoing plumb's reverts
      description: plumb history tells where, and who if the device says.
  - alert: PlumbTargetCondition
    expr: sum by (condition) (plumb_target_conditions{condition=~"ConfigLost|LedgerLost|SaveFailed|ModeUnknown"}) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "Targets with {{ $labels.condition }}: {{ $value }}"
      description: The condition's message says what to do.
  - alert: PlumbWritesFailing
    expr: sum(increase(plumb_writes_total{result="failed"}[15m])) > 3
    labels: {severity: warning}
    annotations:
      summary: Writes to devices get no answer
      description: plumb's log names the devices.
  - alert: PlumbRevertsSlow
    expr: histogram_quantile(0.9, sum by (le) (rate(plumb_revert_duration_seconds_bucket[15m]))) > 30
    for: 15m
    labels: {severity: info}
    annotations:
      summary: A tenth of the reverts take over 30 seconds
      description: If plumb_write_duration_seconds is as high, it is the devices that are slow.
  - alert: PlumbDeviationsStanding
    expr: sum(plumb_deviations{state="accepted"}) > 0
    for: 24h
    labels: {severity: info}
    annotations:
      summary: Devices have differed from git for a day
      description: plumb promote keeps a deviation, and plumb reject undoes it.
  - alert: PlumbRolloutStopped
    expr: max by (set_namespace, set, phase) (plumb_rollout_phase{phase=~"Halted|RolledBack"})
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: The rollout of {{ $labels.set_namespace }}/{{ $labels.set }} is {{ $labels.phase }}
      description: plumb rollout status says why.
  - alert: PlumbRolloutBlocked
    expr: >-
      max by (set_namespace, set, reason) (plumb_rollout_phase{phase!~"Halted|RolledBack|Paused",
      reason!~"RolledOut|RollingOut|Progressing|Holding|OutsideWindow|AwaitingApproval"})
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: "The rollout of {{ $labels.set_namespace }}/{{ $labels.set }} cannot go on: {{ $labels.reason }}"
      description: plumb rollout status says why.
