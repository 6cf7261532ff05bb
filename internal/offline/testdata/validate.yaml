# What YAML changes
- name: off for a string
  items: |
    - path: /interface[name=e0]/description
      value: off
  errors: ['2 type YAML reads off as false; quote it']
- name: Yes for a string
  items: |
    - path: /interface[name=e0]/description
      value: Yes
  errors: ['2 type YAML reads Yes as true; quote it']
- name: n for a string
  items: |
    - path: /interface[name=e0]/description
      value: n
  errors: ['2 type YAML reads n as false; quote it']
- name: 1.10 for a string
  items: |
    - path: /interface[name=e0]/description
      value: 1.10
  errors: ['2 type YAML reads 1.10 as 1.1; quote it']
- name: 1.0 for a string
  items: |
    - path: /interface[name=e0]/description
      value: 1.0
  errors: ['2 type YAML reads 1.0 as 1; quote it']
- name: 0x1F for a string
  items: |
    - path: /interface[name=e0]/description
      value: 0x1F
  errors: ['2 type YAML reads 0x1F as 31; quote it']
- name: 1e3 for a string
  items: |
    - path: /interface[name=e0]/description
      value: 1e3
  errors: ['2 type YAML reads 1e3 as 1000; quote it']
- name: 1_000 for a string
  items: |
    - path: /interface[name=e0]/description
      value: 1_000
  errors: ['2 type YAML reads 1_000 as 1000; quote it']
- name: +5 for a string
  items: |
    - path: /interface[name=e0]/description
      value: +5
  errors: ['2 type YAML reads +5 as 5; quote it']
- name: 0777 for a string
  items: |
    - path: /interface[name=e0]/description
      value: 0777
  errors: ['2 type YAML reads 0777 as 511; quote it']
- name: 08 for a string
  items: |
    - path: /interface[name=e0]/description
      value: 08
  errors: ['2 type YAML reads 08 as 8; quote it']
- name: a fraction for a string
  items: |
    - path: /interface[name=e0]/description
      value: 1.5
  errors: ['2 type quote it']
- name: a tag for a string
  items: |
    - path: /interface[name=e0]/description
      value: !urgent do not touch
  errors: ['2 type quote it']
- name: a long number for a string
  items: |
    - path: /interface[name=e0]/description
      value: 123456789012345678901234
  errors: ['2 type quote it']
- name: a string keeps "on"
  items: |
    - path: /interface[name=e0]/description
      value: "on"
- name: a string keeps '010'
  items: |
    - path: /interface[name=e0]/description
      value: '010'
- name: a string keeps !!str 010
  items: |
    - path: /interface[name=e0]/description
      value: !!str 010
- name: a string keeps 2026-01-31
  items: |
    - path: /interface[name=e0]/description
      value: 2026-01-31
- name: a string keeps 12:30:45
  items: |
    - path: /interface[name=e0]/description
      value: 12:30:45
- name: a string keeps -7
  items: |
    - path: /interface[name=e0]/description
      value: -7
- name: a string keeps 1.2.3
  items: |
    - path: /interface[name=e0]/description
      value: 1.2.3
- name: a tilde is null
  items: |
    - path: /interface[name=e0]/description
      value: ~
  errors: ['2 type null']
- name: no value is null
  items: |
    - path: /interface[name=e0]/description
      value: 
  errors: ['2 type null']
- name: on for an enum
  items: |
    - path: /extra/mode
      value: on
  errors: ['2 type YAML reads on as true; quote it']
- name: a whole number for an enum
  items: |
    - path: /extra/mode
      value: 10
- name: on for a union with a string
  items: |
    - path: /extra/either
      value: on
  errors: ['2 type quote it']
- name: true for a union with a string
  items: |
    - path: /extra/either
      value: true
- name: on for a boolean
  items: |
    - path: /interface[name=e0]/enabled
      value: on
- name: hex for a number
  items: |
    - path: /interface[name=e0]/mtu
      value: 0x2328
- name: a leading zero for a number
  items: |
    - path: /extra/port
      value: 010
  errors: ['2 type YAML reads 010 as 8; quote it, or drop the leading zero']
- name: a leading zero that changes nothing
  items: |
    - path: /extra/port
      value: 07
- name: a 64-bit number that loses digits
  items: |
    - path: /system/asset
      value: 18446744073709551615
  errors: ['2 type quote it']
- name: a 64-bit number that is rounded into range
  items: |
    - path: /system/asset
      value: 9223372036854775809
  errors: ['2 type quote it']
- name: a 64-bit number that keeps its digits
  items: |
    - path: /system/asset
      value: 9007199254740993
- name: a decimal that loses digits
  items: |
    - path: /extra/fine
      value: 1.123456789012345678
  errors: ['2 type quote it']
- name: a name that YAML reads as a boolean
  items: |
    - path: /extra
      value: {no: x}
  errors: ['2 unknown YAML reads the name no as "false"; quote it']
- name: a key that YAML changes
  items: |
    - path: /interface
      value: [{name: 010}]
  errors: ['2 type quote it']
- name: an item that YAML changes
  items: |
    - path: /system/dns/search
      value: [a, no]
  errors: ['2 type quote it']

# Lines
- name: every mistake of an item, each on its line
  items: |
    - path: /
      value:
        interface:
        - name: e0
          mtu: 1
          descripton: x
          colour: red
        - mtu: 9217
          name: e1
          counters: {}
          access-vlan: 10
        bgp:
          secure: true
  errors:
  - '5 type [name=e0]/mtu 1 is outside'
  - '6 unknown did you mean "description"'
  - '7 unknown "colour"'
  - '8 type [name=e1]/mtu 9217'
  - '10 state counters'
  - '11 leafref access-vlan'
  - '12 mandatory /bgp/asn'
- name: items of a leaf-list
  items: |
    - path: /extra/port
      value:
      - 1
      - 70000
      - "1"
      - x
  errors:
  - '4 type 70000'
  - '5 duplicate twice'
  - '6 type "x"'
- name: entries without a key, and one twice
  items: |
    - path: /vlan
      value:
      - id: 10
      - name: a
      - id: "10"
      - name: b
  errors:
  - '4 key lacks its key'
  - '5 duplicate /vlan[id=10]'
  - '6 key lacks its key'
- name: a key in another spelling
  items: |
    - path: /interface[name=e0]/address
      value:
      - ip: 2001:DB8:0::A
        length: 300
  errors: ['4 type address[ip=2001:db8::a]/length']
- name: through an anchor and a merge key
  items: |
    - path: /interface[name=e0]
      value: &port
        description: up
        mtu: 9217
    - path: /interface[name=e1]
      value:
        <<: *port
        enabled: maybe
    - path: /interface[name=e2]
      value:
        <<: *port
        mtu: 9000
  errors:
  - '4 type [name=e0]/mtu'
  - '4 type [name=e1]/mtu'
  - '8 type enabled'
- name: in the items of a List
  yaml: |
    apiVersion: v1
    kind: List
    items:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: other}, data: {a: on}}
    - apiVersion: plumb.dev/v1alpha1
      kind: Config
      metadata: {name: a}
      spec:
        targetName: leaf1
        config:
        - path: /system
          value:
            hostname: r1
            offset: 128
  errors: ['14 type offset']
- name: a bad path
  items: |
    - value: 9000
      path: /interfaces[name=e0]/mtu
    - value: 9000
      path: /interface/mtu
    - value: 9000
      path: /interface[name=*]/mtu
    - value: 1
      path: /vlan[id=1]/name
  errors:
  - '2 unknown did you mean "interface"'
  - '4 key missing'
  - '6 key wildcard'
  - '8 type 4094'
- name: two items that disagree
  items: |
    - path: /interface[name=e0]/mtu
      value: 9000
    - path: /interface[name=e0]
      value:
        description: up
        mtu: 1500
  errors: ['6 duplicate another item']
- name: a key twice in YAML
  items: |
    - path: /interface[name=e0]
      value:
        mtu: 9000
        mtu: 1
  errors:
  - '4 duplicate duplicate key "mtu"'
  - '4 type outside'
- name: a constraint is on the line of its leaf
  items: |
    - path: /interface[name=e0]
      value:
        kind: loopback
        speed: auto
        filter: none
    - path: /bgp
      value:
        asn: 1
        hold: 10
    - path: /acl[name=in]/rule[name=a]
      value: {}
  errors:
  - '4 when speed'
  - '5 leafref filter'
  - '6 must three keepalives'
  - '10 mandatory action'
- name: a broken document does not hide the next
  yaml: |
    a: [
    ---
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      config: [{path: /system/offset, value: 200}]
  errors:
  - '* syntax did not find'
  - '8 type offset'
- name: a no-break space
  yaml: "apiVersion: plumb.dev/v1alpha1\nkind:\u00a0Config\nmetadata: {name: a}\nspec:\n  targetName: leaf1\n"
  errors: ['2 syntax no-break spaces']
- name: a Markdown fence
  yaml: |
    ```yaml
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
    ```
  errors: ['1 syntax Markdown']
- name: no object at all
  yaml: |
    # nothing yet
    ---
  fails: 'there is no Config'

# One mistake is one error
- name: a bad mandatory value is not also missing
  items: |
    - path: /bgp
      value: {asn: x}
  errors: ['2 type asn']
- name: a misspelled mandatory leaf is not also missing
  items: |
    - path: /bgp
      value: {ans: 1}
  errors: ['2 unknown did you mean "asn"']
- name: a target in a bad item is still a target
  items: |
    - {path: '/vlan[id=10]', value: {nam: x}}
    - {path: '/interface[name=e0]/access-vlan', value: 10}
  errors: ['1 unknown nam']
- name: a target at a bad path may be there
  items: |
    - {path: '/vlans[id=10]', value: {}}
    - {path: '/interface[name=e0]/access-vlan', value: 10}
    - {path: '/interface[name=e0]/filter', value: none}
  errors:
  - '1 unknown vlans'
  - '3 leafref filter'
- name: a bad value does not also fail a must
  items: |
    - path: /bgp
      value: {asn: 1, hold: x}
  errors: ['2 type hold']
- name: a bad value does not also fail a when
  items: |
    - {path: '/interface[name=e0]', value: {kind: ether, speed: auto}}
  errors: ['1 type kind']
- name: a key's twin is filled in beside a mistake
  items: |
    - {path: '/extra/peer[name=p]/config', value: {asn: x}}
  errors: ['1 type asn']
- name: two cases are one error
  items: |
    - {path: '/interface[name=e0]', value: {dhcp: {}, address: {ip: 10.0.0.1, length: 8}}}
  errors: ['1 choice dhcp']

# Configs together
- name: a target in another Config
  configs:
    a: {config: [{path: '/interface[name=e0]/access-vlan', value: 10}]}
    b: {config: [{path: '/vlan[id=10]', value: {}}]}
- name: a target for another Target
  configs:
    a: {config: [{path: '/interface[name=e0]/access-vlan', value: 10}]}
    b: {targetName: leaf2, config: [{path: '/vlan[id=10]', value: {}}]}
  errors: ['* leafref add --running']
- name: a target on the device
  config: [{path: '/interface[name=e0]/access-vlan', value: 10}]
  running: {vlan: [{id: 10}]}
- name: a violation that the device has already
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: {interface: [{name: e0, access-vlan: 10}]}
- name: a Replace that takes a target away
  config: [{path: '/vlan', value: [{id: 20}], operation: Replace}]
  running: {vlan: [{id: 10}], interface: [{name: e0, access-vlan: 10}]}
  errors: ['* leafref access-vlan']
- name: unique against the device
  config: [{path: '/vlan[id=20]/name', value: x}]
  running: {vlan: [{id: 10, name: x}]}
  errors: ['* unique name']
- name: too many items
  config: [{path: '/system/dns/server', value: [10.0.0.1, 10.0.0.2, 10.0.0.3, 10.0.0.4]}]
  errors: ['* count at most 3']
- name: a mandatory leaf from another Config
  configs:
    a: {config: [{path: '/bgp/secure', value: true}]}
    b: {config: [{path: '/bgp/asn', value: 1}]}
- name: equal priorities that agree
  configs:
    a: {config: [{path: '/interface[name=e0]/mtu', value: 9000}]}
    b: {config: [{path: '/interface[name=e0]/mtu', value: '9000'}]}
- name: equal priorities that disagree, and another mistake
  configs:
    a: {config: [{path: '/interface[name=e0]', value: {mtu: 9000, description: a}}]}
    b: {config: [{path: '/interface[name=e0]', value: {mtu: 1500, description: b, filter: none}}]}
  errors:
  - '* conflict description Config b disagrees with Config a'
  - '* leafref filter'
  - '* conflict mtu'
- name: a Config that disagrees only with one that is itself in conflict
  configs:
    a: {config: [{path: '/interface[name=e0]/mtu', value: 9000}]}
    b: {config: [{path: '/interface[name=e0]', value: {mtu: 1500, description: b}}]}
    c: {config: [{path: '/interface[name=e1]/mtu', value: 1500}]}
    d: {config: [{path: '/interface[name=e0]/description', value: d}]}
  errors:
  - '* conflict mtu Config b disagrees with Config a'
  - '* conflict description Config d disagrees with Config b'
- name: equal priorities in different cases
  configs:
    a: {config: [{path: '/interface[name=e0]/dhcp', value: {}}]}
    b: {config: [{path: '/interface[name=e0]/address[ip=10.0.0.1]/length', value: 8}]}
  errors: ['* conflict address']
- name: equal priorities in another order
  configs:
    a: {config: [{path: '/acl[name=in]/rule', value: [{name: a, action: permit}, {name: b, action: permit}]}]}
    b: {config: [{path: '/acl[name=in]/rule', value: [{name: b, action: permit}, {name: a, action: permit}]}]}
  errors: ['* conflict rule']
- name: a shadowed reference is not checked
  configs:
    a: {priority: 0, config: [{path: '/interface[name=e0]/access-vlan', value: 10}, {path: '/vlan[id=10]', value: {}}]}
    b: {config: [{path: '/interface[name=e0]/access-vlan', value: 20}]}
- name: a suspended Config is still checked
  configs:
    a: {suspend: true, config: [{path: '/interface[name=e0]/access-vlan', value: 10}]}
  errors: ['* leafref access-vlan']
- name: a Target skips a constraint
  config: [{path: '/interface[name=e0]/access-vlan', value: 10}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1},
      spec: {address: '192.0.2.1:57400', schemaName: lab, validation: {skip: ['/interface[name=*]/access-vlan']}}}
- name: a Target does not skip a type
  config: [{path: '/interface[name=e0]/mtu', value: 1}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1},
      spec: {address: '192.0.2.1:57400', schemaName: lab, validation: {skip: [/interface]}}}
  errors: ['* type mtu']
- name: a Target skips a path that is not there
  config: [{path: '/vlan[id=10]', value: {}}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1},
      spec: {address: '192.0.2.1:57400', schemaName: lab, validation: {skip: [/vlans]}}}
  errors: ['2 unknown validation.skip[0]']
- name: features are unknown
  config: [{path: '/extra/tunnel', value: x}]
- name: the only Schema lacks a feature
  config: [{path: '/extra/tunnel', value: x}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Schema, metadata: {name: lab},
      spec: {sources: [{directory: {path: m}}], yangFeatures: []}}
  errors: ['* unknown tunnel']
- name: the Target's Schema has the feature
  config: [{path: '/extra/tunnel', value: x}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1},
      spec: {address: '192.0.2.1:57400', schemaName: lab}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Schema, metadata: {name: lab},
      spec: {sources: [{directory: {path: m}}], yangFeatures: ['extra:tunnels']}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Schema, metadata: {name: old},
      spec: {sources: [{directory: {path: m}}], yangFeatures: []}}
- name: Schemas that differ say nothing
  config: [{path: '/extra/tunnel', value: x}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Schema, metadata: {name: lab},
      spec: {sources: [{directory: {path: m}}], yangFeatures: ['extra:tunnels']}}
    ---
    {apiVersion: plumb.dev/v1alpha1, kind: Schema, metadata: {name: old},
      spec: {sources: [{directory: {path: m}}], yangFeatures: []}}
  notes: 'differ in yangFeatures'
- name: a key in typographic quotes
  config: [{path: '/interface[name=“e0”]/mtu', value: 9000}]
  notes: 'typographic quotes in this path are part of its key'

# What the API server refuses
- name: fields of the spec
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      priority: -1
      revertiv: false
      onRemove: delete
      acceptFor: 4 hours
      suspend: "true"
      deviationRules:
      - {path: /interface, action: Skip}
      - {path: /interfaces, action: Ignore}
      - {action: Ignore}
      config: [{path: /system/offset, value: 200}]
  errors:
  - '6 type spec.priority -1 is below'
  - '7 unknown did you mean "revertive"'
  - '8 type did you mean "Delete"'
  - '9 type spec.acceptFor "4 hours" is not a duration such as'
  - '10 type takes a boolean, not text; drop the quotes'
  - '12 type Revert, Accept, Ignore'
  - '13 unknown did you mean "interface"'
  - '14 mandatory deviationRules[2].path'
  - '15 type /system/offset'
- name: a rule of the CRD
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      acceptFor: 10ms
      config: []
  errors: ['6 type at least 1s']
- name: a priority past 32 bits
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      priority: 3000000000
      config: []
  errors: ['6 type 32 bits']
- name: a whole number with a point
  yaml: |
    {"apiVersion": "plumb.dev/v1alpha1", "kind": "Config", "metadata": {"name": "a"},
     "spec": {"targetName": "leaf1", "priority": 10.0, "config": []}}
- name: null for an optional field
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      priority:
      config: []
- name: fields of an item
  items: |
    - {path: /system/banner, value: x, valueFrom: {secretKeyRef: {name: s, key: k}}}
    - {path: /system/site}
    - {value: x}
    - {path: /system/site, value: x, operation: replace}
    - {path: /system/tacacs-secret, valueFrom: {secretKeyRef: {name: s}}}
    - /system
    - {path: /system/site, values: x}
  secret: 'hunter2-x'
  unchecked: ['/system/tacacs-secret']
  errors:
  - '1 choice both value and valueFrom'
  - '2 mandatory needs value or valueFrom'
  - '3 mandatory config[2].path'
  - '4 type did you mean "Replace"'
  - '5 mandatory secretKeyRef.key'
  - '6 type takes a map'
  - '7 mandatory needs value'
  - '7 unknown did you mean "value"'
- name: no spec
  yaml: |
    {apiVersion: plumb.dev/v1alpha1, kind: Config, metadata: {name: a}}
  errors: ['1 mandatory spec']
- name: no name and no Target
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {}
    spec:
      config: [{path: /system/offset, value: 200}]
  errors:
  - '3 mandatory metadata.name'
  - '4 mandatory spec.targetName'
  - '5 type offset'
- name: metadata
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata:
      name: Up_links
      lables: {}
      labels: {managed: yes}
    spec: {targetName: leaf1, config: []}
  errors:
  - '4 type metadata.name'
  - '5 unknown did you mean "labels"'
  - '6 type yes is a boolean where text is needed; quote it'
- name: a reserved name
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a.unmanaged}
    spec:
      targetName: leaf1
      config: []
  errors: ['1 type .unmanaged']
- name: as kubectl get prints it
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a, uid: x, generation: 2, creationTimestamp: '2026-01-01T00:00:00Z'}
    spec:
      targetName: leaf1
      config: []
    status: {conditions: []}
- name: another version
  yaml: |
    apiVersion: plumb.dev/v1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      config: []
  errors: ['1 unknown write plumb.dev/v1alpha1']
- name: a misspelled group
  yaml: |
    apiVersion: plumb.io/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      config: []
  errors: ['1 unknown write plumb.dev/v1alpha1']
- name: a misspelled kind
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: config
    metadata: {name: a}
    spec:
      targetName: leaf1
      config: []
  errors: ['2 unknown did you mean "Config"']
- name: another project's Config
  yaml: |
    {apiVersion: v1, kind: Config, clusters: []}
  notes: 'there is no Config'
- name: one name twice
  yaml: |
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      config: []
    ---
    apiVersion: plumb.dev/v1alpha1
    kind: Config
    metadata: {name: a}
    spec:
      targetName: leaf1
      priority: 1
      config: []
  errors: ['10 duplicate also at']
- name: a Target
  config: [{path: '/vlan[id=10]', value: {}}]
  also: |
    apiVersion: plumb.dev/v1alpha1
    kind: Target
    metadata:
      name: leaf1
      labels: {plumb.dev/revertive: nope}
    spec:
      address: leaf1
      schemaName: lab
  errors:
  - '5 type plumb.dev/revertive'
  - '7 type spec.address'

# Secrets
- name: no Secret
  config: [{path: '/system/tacacs-secret', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  unchecked: ['/system/tacacs-secret']
  notes: 'no Secret s'
- name: a Secret that does not fit
  config: [{path: '/extra/radius-secret', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  secret: 'hunter2'
  errors: ['* type does not fit']
- name: a secret in the Config that does not fit
  config: [{path: '/extra/radius-secret', value: hunter2}]
  hidden: ['hunter2']
  errors: ['* type radius-secret']
- name: a password where a hash belongs
  config: [{path: '/system/user[name=ops]/password', value: hunter2}]
  hidden: ['hunter2']
  errors: ['* type password']
- name: a secret that YAML changes
  items: |
    - path: /system/tacacs-secret
      value: 0123456
  errors: ['2 type quote it']
  hidden:
  - '0123456'
  - '42798'
- name: a secret with a comma
  items: |
    - {path: /system/tacacs-secret, value: hun,ter2}
    - path: /system
      value:
        {site: x,
         tacacs-secret: hun,ter2}
  hidden: ['ter2']
  errors:
  - '1 unknown comma'
  - '5 unknown /system'
- name: a Secret without the key
  config: [{path: '/system/tacacs-secret', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  also: |
    {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {K: hunter2}}
  hidden: ['hunter2']
  errors: ['* unknown has no key "k"']
- name: a Secret that is not base64
  config: [{path: '/system/tacacs-secret', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  also: |
    {apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: hunter-2}}
  hidden: ['hunter-2']
  errors: ['* unknown not base64']
- name: a Secret that is a number
  config: [{path: '/system/tacacs-secret', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  also: |
    {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: 471147}}
  hidden: ['471147']
  errors: ['* unknown quote it']
- name: a ledger is no Secret
  config: [{path: '/system/tacacs-secret', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  also: |
    {apiVersion: v1, kind: Secret, type: plumb.dev/ledger, metadata: {name: s}, stringData: {k: x}}
  errors: ['* unknown ledger']
- name: a Secret for a container
  config: [{path: '/system', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  secret: 'hunter2'
  errors: ['* type needs the path of a leaf']
- name: a dangling reference from a Secret
  config: [{path: '/interface[name=e0]/filter', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  secret: 'hunter2'
  errors: ['* leafref filter']
- name: a reference from no Secret
  config: [{path: '/interface[name=e0]/filter', valueFrom: {secretKeyRef: {name: s, key: k}}}]
  unchecked: ['/interface[name=e0]/filter']

# SDC
- name: a Config of SDC
  yaml: |
    apiVersion: config.sdcio.dev/v1alpha1
    kind: Config
    metadata:
      name: a
      labels: {config.sdcio.dev/targetName: leaf1}
    spec:
      priority: 10
      config:
      - path: /
        value:
          interface:
          - name: e0
            mtu: 1
  errors: ['13 type mtu']
- name: a ConfigSet of SDC without Targets
  yaml: |
    apiVersion: config.sdcio.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      target: {targetSelector: {matchLabels: {role: leaf}}}
      config: [{path: /system/offset, value: 200}]
  errors: ['6 type offset']
  notes: 'stand-in'
- name: a ConfigSet of SDC has its mistake once
  yaml: |
    apiVersion: config.sdcio.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      target: {targetSelector: {matchLabels: {role: leaf}}}
      config: [{path: /system/offset, value: 200}]
  also: |
    {apiVersion: inv.sdcio.dev/v1alpha1, kind: Target, metadata: {name: leaf1, labels: {role: leaf}}}
    ---
    {apiVersion: inv.sdcio.dev/v1alpha1, kind: Target, metadata: {name: leaf2, labels: {role: leaf}}}
  errors: ['6 type offset']
- name: the name of a choice or a case
  items: |
    - path: /interface[name=e0]
      value: {addressing: {dhcp: {}}}
    - path: /interface[name=e1]/static/address[ip=10.0.0.1]/length
      value: 8
  errors: ['2 unknown choices and cases are not written', '3 unknown choices and cases are not written']
