- name: variables and features that fit
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      targetSelector: {matchLabels: {role: leaf}}
      template:
        spec:
          config:
          - {path: /system/hostname, value: $(target.name)}
          - {path: '/interface[name=e0]', value: {mtu: $(vars.mtu), enabled: $(vars.up)}}
      features: [{name: jumbo, deprecated: too big, config: [{path: '/interface[name=e0]/mtu', value: 9216}]}]
      editions: [{name: old, enable: [jumbo]}]
  also: &targets |
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1, namespace: net, labels: {role: leaf}},
     spec: {address: 'a:1', schemaName: s, vars: {mtu: 9000, up: yes, os: 1.10, vlans: [{id: 10}, {id: 1}]}}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf2, namespace: net, labels: {role: leaf}},
     spec: {address: 'a:1', schemaName: s, vars: {mtu: 1400, up: no, os: "1.10", vlans: []}, sets: {picky: {edition: gone}}}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: spine1, namespace: net}, spec: {address: 'a:1', schemaName: s}}
  notes: 'ConfigSet base: the feature jumbo is deprecated: too big (Targets leaf1, leaf2)'
- name: each mistake has its line in the set, and names its Targets
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      targetSelector: {matchLabels: {role: leaf}}
      template:
        spec:
          deviationRules: [{path: /systim, action: Ignore}]
          config:
          - path: /
            value:
              vlan: $(vars.vlans)
              system:
                banner: $(vars.os)
      features:
      - name: unused
        config:
        - {path: /system/offset, value: $(vars.mtu)}
      - name: used
        config:
        - {path: /system/offset, value: 1}
        - {path: /system/site, value: far too long}
      editions: [{name: old, enable: [used]}]
  also: *targets
  errors: ['8 unknown (Targets leaf1, leaf2)', '12 type 2..4094 (Target leaf1)', '14 type YAML reads 1.10 as 1.1; quote it (Target leaf1)', '18 type 9000', '22 type (Targets leaf1, leaf2)']
- name: a variable that YAML respells, in text
  yaml: |
    {apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: base},
     spec: {targetSelector: {matchLabels: {role: leaf}}, template: {spec: {config: [{path: /system/banner, value: v$(vars.os)}]}}}}
  also: *targets
  errors: ['2 type spec.vars.os YAML does not read']
- name: a missing variable and an unknown edition
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: picky}
    spec:
      targetSelector: {}
      template:
        spec:
          config:
          - path: /interface[name=e0]
            value:
              mtu: $(vars.mtu)
      editions: [{name: old}]
  also: *targets
  errors: ['11 unknown no "mtu" in spec.vars (Target spine1)', '12 unknown no edition "gone", only "old" (Target leaf2)']
- name: features that disagree, and a constraint
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      targetSelector: {matchLabels: {role: leaf}}
      features:
      - {name: a, config: [{path: /system/offset, value: 1}]}
      - {name: b, config: [{path: /system, value: {offset: 2}}]}
      - {name: c, config: [{path: /bgp/secure, value: true}]}
      editions: [{name: all, enable: [a, b, c]}]
  also: *targets
  errors: ['8 duplicate the features a and b disagree', '9 mandatory (Targets leaf1, leaf2)']
- name: what the CRD refuses
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      targetSelector: {matchExpressions: [{key: role, operator: In}]}
      template: {spec: {config: [{path: /system/offset, value: 200}]}}
      updates: {type: Scheduled}
      rollout:
        steps: [{percent: 50}, {percent: 10}, {percent: 100}]
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: empty}, spec: {targetSelector: {}}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: lost}, spec: {targetSelector: {}, features: [],
      edition: new}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: a.b}, spec: {targetSelector: {}, features: []}}
  also: *targets
  errors: ['5 type need values', '6 type 200', '7 type needs windows', '9 type may not fall', '11 type give template.spec.config', '14 type none of the editions', '16 type no dot']
- name: what the CRD cannot tell
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      targetSelector: {}
      template:
        metadata: {labels: {plumb.dev/set: x}}
        spec:
          config: [{path: /system/site, value: $(var.site)}]
      editions: [{name: old, enable: [lldp]}]
      updates:
        type: Scheduled
        windows:
        - {start: "02:00", duration: 1h, timeZone: Europe/Brussels}
        - {start: "02:00", duration: 1h, timeZone: Europe/Brusels}
  also: *targets
  errors: ["7 syntax plumb's own", '9 syntax is not a variable', '10 syntax no feature "lldp"', '15 type Europe/Brusels']
- name: with no Target, what needs none is checked
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      targetSelector: {}
      template:
        spec:
          config:
          - {path: /system/hostname, value: $(target.name)}
          - {path: /system/site, value: $(vars.site)}
          - {path: /system/offset, value: 200}
  errors: ['11 type 200']
  unchecked: ['', spec.targetSelector]
  notes: the files hold none
- name: a selector that matches nothing
  yaml: '{apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: base}, spec: {targetSelector: {matchLabels: {role: leef}}, features: []}}'
  also: *targets
  unchecked: [spec.targetSelector]
  notes: selects none of the Targets
- name: a release may hold what a Config refers to
  yaml: |
    {apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: base}, spec: {targetSelector: {}, release: {graphURL: 'http://graph.example', channel: stable}}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Config, metadata: {name: a}, spec: {targetName: leaf1, config: [{path: '/interface[name=e0]/access-vlan', value: 10}]}}
  also: *targets
  unchecked: [spec.release]
  notes: takes its config from a release
- name: a Config that has the generated name, and one that was generated
  yaml: |
    {apiVersion: plumb.dev/v1alpha1, kind: Config, metadata: {name: base.leaf1}, spec: {targetName: leaf1, config: []}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Config, metadata: {name: base.leaf2, labels: {plumb.dev/set: base}}, spec: {targetName: leaf2, config: []}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: base}, spec: {targetSelector: {}, features: []}}
  also: *targets
  errors: ['5 duplicate the Config base.leaf1']
- name: a slip in a set's name
  yaml: '{apiVersion: plumb.dev/v1alpha1, kind: ConfigSet, metadata: {name: pickey}, spec: {targetSelector: {}, features: []}}'
  also: *targets
  notes: 'no ConfigSet "picky"; did you mean "pickey"?'
