# Objects as a released plumb has stored them, with every field set. Never edit this file: for new fields, add another.
apiVersion: plumb.dev/v1alpha1
kind: Schema
metadata: {name: models, namespace: default}
spec:
  sources:
  - git: {url: "https://example.com/models.git", ref: v1, path: yang, secretRef: {name: git-login}}
    include: ["**/interfaces/**"]
    exclude: ["**/old/**"]
  - configMap: {name: models}
  - directory: {path: vendor}
  yangFeatures: ["ietf-interfaces:if-mib"]
  sensitive: [/system/key]
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "True", observedGeneration: 1, reason: Loaded, message: 12 modules, lastTransitionTime: "2026-12-01T10:00:00Z"}
  digest: "sha256:0123"
  modules: 12
  commits: [{url: "https://example.com/models.git", ref: v1, commit: 0123456789abcdef0123456789abcdef01234567}]
  skippedCount: 1
  skipped: ["a.yang:3: an unknown function"]
  lastHandledReconcile: "1"
---
apiVersion: plumb.dev/v1alpha1
kind: Target
metadata: {name: leaf1, namespace: default}
spec:
  address: 192.0.2.1:830
  protocol: NETCONF
  profile: junos
  schemaName: models
  credentialsRefs: [{name: login}]
  trustRef: {name: trust}
  security: SkipVerify
  sync: {mode: Poll, interval: 30s, paths: [/system]}
  validation: {skip: ["/interface[name=*]"]}
  firstContact: Hold
  confirmTimeout: 30s
  saveConfig: false
  suspend: true
  vars: {asn: 65001, vlans: [{id: 10}]}
  sets: {base: {edition: "2026-12", features: {lldp: false}}}
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "True", observedGeneration: 1, reason: Connected, message: connected, lastTransitionTime: "2026-12-01T10:00:00Z"}
  dataServer: 192.0.2.2:9443
  dataServerKey: "sha256:0123"
  lease: plumb-system/plumb
  profile: junos
  startupConfig: Saved
  syncMode: Poll
  differingModels: [{name: system, device: "2026-06-01", schema: "2026-12-01"}]
  unknownNodes: 1
  unknownPaths: [/other]
  ledgerSequence: 7
  lastHandledReconcile: "1"
---
apiVersion: plumb.dev/v1alpha1
kind: Config
metadata: {name: base.leaf1, namespace: default}
spec:
  targetName: leaf1
  priority: 0
  revertive: false
  deviationRules: [{path: /system, action: Revert}, {path: /vlan, action: Accept}, {path: /lldp, action: Ignore}]
  acceptFor: 4h0m0s
  onChange: Override
  onRemove: Delete
  deletionPolicy: Orphan
  suspend: true
  config:
  - {path: "/interface[name=eth0]", operation: Replace, value: {mtu: 9000, enabled: true, tags: [a, b]}, feature: jumbo}
  - {path: /system/password, operation: Merge, valueFrom: {secretKeyRef: {name: users, key: ops}}}
  secretsDigest: abcfe5ce1443d8a926eecf41b1da6ca1
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "False", observedGeneration: 1, reason: Suspended, message: suspended, lastTransitionTime: "2026-12-01T10:00:00Z"}
  mode: {name: NonRevertive, source: Config}
  deviations: 2
  shadowed: [{path: /system/hostname, by: other}]
  pinned: [{path: /system/banner, value: hello}]
  secrets: [{path: /system/password, check: Checked}]
  plan:
  - {path: "/interface[name=eth0]/mtu", op: update, from: 1500, to: 9000}
  - {path: /system/password, op: create, sensitive: true}
  - {path: /lldp, op: delete, from: {}}
  lastApplied: "2026-12-01T10:00:00Z"
  lastRevert: "2026-12-01T11:00:00Z"
  lastHandledReconcile: "1"
---
apiVersion: plumb.dev/v1alpha1
kind: Deviation
metadata: {name: base.leaf1, namespace: default}
spec:
  targetName: leaf1
  configName: base.leaf1
  deviations:
    /interface[name=eth0]/mtu: {reason: Changed, intended: 9000, value: 1500, since: "2026-12-01T10:00:00Z", expires: "2026-12-01T14:00:00Z", changedBy: noc}
    /system/password: {reason: Missing, sensitive: true}
    /other: {reason: Unmanaged}
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "True", observedGeneration: 1, reason: Recorded, message: accepted, lastTransitionTime: "2026-12-01T10:00:00Z"}
  count: 6
  omitted: 1
  pending:
    /system/site: {reason: Changed, intended: a, value: b, since: "2026-12-01T10:00:00Z", expires: "2026-12-01T14:00:00Z", changedBy: noc, cause: suspended}
    /system/key: {reason: Extra, sensitive: true, cause: suspended}
---
apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata: {name: base, namespace: default}
spec:
  targetSelector:
    matchLabels: {role: leaf}
    matchExpressions: [{key: site, operator: In, values: [a]}]
  template:
    metadata: {labels: {team: core}, annotations: {note: x}}
    spec:
      priority: 200
      revertive: true
      deviationRules: [{path: /vlan, action: Accept}]
      acceptFor: 4h0m0s
      onChange: KeepDeviations
      onRemove: Restore
      deletionPolicy: KeepDeviations
      suspend: true
      config:
      - {path: /system/hostname, operation: Merge, value: $(target.name)}
      - {path: /system/password, operation: Merge, valueFrom: {secretKeyRef: {name: ops-$(target.name), key: password}}}
  features:
  - name: lldp
    deprecated: use cdp
    config:
    - {path: /lldp, operation: Replace, value: {enabled: true}}
    - {path: /lldp/key, operation: Merge, valueFrom: {secretKeyRef: {name: lldp, key: key}}}
  editions: [{name: "2026-06", enable: [lldp]}, {name: "2026-12", disable: [lldp]}]
  edition: "2026-12"
  updates:
    type: Scheduled
    windows: [{days: [Sat, Sun], start: "02:00", duration: 2h0m0s, timeZone: Europe/Brussels}]
  rollout:
    steps: [{percent: 5, hold: 1h0m0s}, {percent: 100}]
    oneAtATimeBy: pair
    alertGate: {prometheusURL: "https://prometheus.example.com", query: ALERTS, secretRef: {name: prometheus}}
    onFailure: RollBack
  suspend: true
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: "False", observedGeneration: 1, reason: Halted, message: halted, lastTransitionTime: "2026-12-01T10:00:00Z"}
  targets: 4
  updated: 1
  rollout: {revision: 4-k2xw7q, version: 1.1.0, phase: Halted, since: "2026-12-01T10:00:00Z", step: 1, total: 4, done: 1, changing: 1, failed: 1, until: "2026-12-01T11:00:00Z"}
  attention: [{name: leaf1, state: Failed, message: refused}]
  warnings: ["leaf2: the feature lldp is deprecated: use cdp"]
  versions: [{version: 1.1.0, targets: 4}]
  lastHandledReconcile: "1"
---
apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata: {name: released, namespace: default}
spec:
  targetSelector: {}
  template:
    spec: {priority: 100, onChange: KeepDeviations, onRemove: Restore, deletionPolicy: Delete}
  release:
    graphURL: https://graph.example.com
    channel: stable
    version: 1.1.0
    publicKeyRef: {name: keys, key: graph.pub}
    pullSecretRef: {name: registry-login}
  updates: {type: Manual}
  rollout: {spreadOver: 24h0m0s, onFailure: Halt}
status: {observedGeneration: 1, targets: 0, updated: 0}
