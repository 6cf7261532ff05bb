# Values compare by type
- name: a number with a sign and zeros
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: {interface: [{name: e0, mtu: '+09000'}]}
  want: {}
- name: the smallest int8
  config: [{path: '/system/offset', value: -128}]
  running: {system: {offset: '-128'}}
  want: {}
- name: uint64s that differ in the last digit
  config: [{path: '/system/asset', value: '18446744073709551615'}]
  running: {system: {asset: '18446744073709551614'}}
  want: {'/system/asset': Changed}
  fields: {value: '18446744073709551614'}
- name: a whole decimal
  config: [{path: '/interface[name=e0]/tx-power', value: 2}]
  running: {interface: [{name: e0, tx-power: '2.00'}]}
  want: {}
- name: a negative zero
  config: [{path: '/interface[name=e0]/tx-power', value: '-0.0'}]
  running: {interface: [{name: e0, tx-power: 0}]}
  want: {}
- name: an identity under its prefix
  config: [{path: '/interface[name=e0]/kind', value: 'pv:lag'}]
  running: {interface: [{name: e0, kind: 'probe-vendor:lag'}]}
  want: {}
- name: an identity prints bare
  config: [{path: '/interface[name=e0]/kind', value: 'probe:ethernet'}]
  running: {interface: [{name: e0, kind: 'probe-vendor:lag'}]}
  want: {'/interface[name=e0]/kind': Changed}
  fields: {intended: ethernet, value: lag}
- name: bits with more space
  config: [{path: '/system/flags', value: ' trap  log'}]
  running: {system: {flags: log trap}}
  want: {}
- name: another bit
  config: [{path: '/system/flags', value: log}]
  running: {system: {flags: log trap}}
  want: {'/system/flags': Changed}
- name: wrapped base64
  config: [{path: '/system/licence', value: "aGVs\nbG8="}]
  running: {system: {licence: aGVsbG8=}}
  want: {}
- name: a union's enum against its number
  config: [{path: '/interface[name=e0]', value: {kind: ethernet, speed: auto}}]
  running: {interface: [{name: e0, kind: ethernet, speed: 1000}]}
  want: {'/interface[name=e0]/speed': Changed}
- name: a leafref by its target's type
  config: [{path: '/interface[name=e0]/access-vlan', value: '010'}]
  running: {interface: [{name: e0, access-vlan: 10}]}
  want: {}
- name: a number as a key
  config: [{path: '/vlan[id=010]/name', value: x}]
  running: {vlan: [{id: '10', name: x}]}
  want: {}
  unmanaged: []
- name: IPv6 in a leaf-list
  config: [{path: '/system/dns/server', value: ['2001:DB8:0:0::1']}]
  running: {system: {dns: {server: ['2001:db8::1']}}}
  want: {}
- name: keys print sorted and canonical
  config: [{path: 'route[prefix=''2001:DB8::/32''][kind="probe:ethernet"]/metric', value: 5}]
  running: {route: [{prefix: '2001:db8::/32', kind: ethernet, metric: 6}]}
  want: {'/route[kind=ethernet][prefix=2001:db8::/32]/metric': Changed}
- name: a trailing space
  config: [{path: '/interface[name=e0]/description', value: up}]
  running: {interface: [{name: e0, description: 'up '}]}
  want: {'/interface[name=e0]/description': Changed}
- name: an empty string is something
  config: [{path: '/interface[name=e0]/description', value: ''}]
  running: {interface: [{name: e0}]}
  want: {'/interface[name=e0]/description': Missing}
- name: a string of digits
  config: [{path: '/interface[name=e0]/description', value: '010'}]
  running: {interface: [{name: e0, description: '10'}]}
  want: {'/interface[name=e0]/description': Changed}
- name: a value outside its type
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: {interface: [{name: e0, mtu: jumbo}]}
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: jumbo}

# Defaults and empty things
- name: missing, whatever its default
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: {interface: [{name: e0}]}
  want: {'/interface[name=e0]/mtu': Missing}
- name: a default in an absent entry
  config: [{path: '/interface[name=e0]/mtu', value: 1500}]
  running: {}
  want: {'/interface[name=e0]': Missing}
- name: a default in an absent presence container
  config: [{path: '/system/ssh/port', value: 22}]
  running: {}
  want: {'/system/ssh': Missing}
- name: a default in a presence container
  config: [{path: '/system/ssh/port', value: 22}]
  running: {system: {ssh: {}}}
  want: {}
- name: a default in the chosen case
  config: [{path: '/interface[name=e0]', value: {dhcp: {}, lease: 3600}}]
  running: {interface: [{name: e0, dhcp: [null]}]}
  want: {}
- name: a default in another case
  config: [{path: '/interface[name=e0]/lease', value: 3600}]
  running: {interface: [{name: e0, address: [{ip: 10.0.0.1, length: 8}]}]}
  want: {'/interface[name=e0]/lease': Missing}
- name: defaults are not unmanaged
  config: [{path: '/interface[name=e0]/description', value: up}]
  running: {interface: [{name: e0, description: up, mtu: 1500, enabled: true}]}
  want: {}
  unmanaged: []
- name: a missing empty leaf
  config: [{path: '/system/maintenance', value: [null]}]
  running: {}
  want: {'/system/maintenance': Missing}
- name: a plain container is missing leaf by leaf
  config: [{path: '/system', value: {hostname: r1, site: x}}]
  running: {}
  want: {'/system/hostname': Missing, '/system/site': Missing}
- name: an empty container on the device
  config: [{path: '/system/hostname', value: r1}]
  running: {system: {hostname: r1, dns: {}}, vlan: []}
  want: {}
  unmanaged: []
- name: an unmanaged presence container is one path
  config: [{path: '/system/hostname', value: r1}]
  running: {system: {hostname: r1, ssh: {port: 830}}, bgp: {asn: 1}}
  want: {}
  unmanaged:
  - '/bgp'
  - '/system/ssh'

# Ownership
- name: an extra entry under Replace
  config: [{path: '/vlan', value: [{id: 10}], operation: Replace}]
  running: {vlan: [{id: 10}, {id: 20, name: x}]}
  want: {'/vlan[id=20]': Extra}
  unmanaged: []
- name: an empty list under Replace
  config: [{path: '/vlan', value: [], operation: Replace}]
  running: {vlan: [{id: 10}]}
  want: {'/vlan[id=10]': Extra}
- name: Replace at the root
  config: [{path: '/', value: {system: {hostname: r1}}, operation: Replace}]
  running: {system: {hostname: r1, ssh: {}}}
  want: {'/system/ssh': Extra}
- name: another Config's leaf under Replace
  configs:
    a: {priority: 1, config: [{path: '/interface[name=e0]', value: {mtu: 9000}, operation: Replace}]}
    b: {config: [{path: '/interface[name=e0]/description', value: up}]}
  running: {interface: [{name: e0, mtu: 9000, description: up}]}
  want: {}
- name: priority 0 wins
  configs:
    a: {config: [{path: '/interface[name=e0]/mtu', value: 1400}]}
    b: {priority: 0, config: [{path: '/interface[name=e0]/mtu', value: 9000}]}
  running: {interface: [{name: e0, mtu: 1400}]}
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {config: b, intended: 9000}
- name: a leaf-list is one value
  configs:
    a: {priority: 1, config: [{path: '/system/dns/search', value: [a]}]}
    b: {config: [{path: '/system/dns/search', value: [b]}]}
  running: {system: {dns: {search: [a, b]}}}
  want: {'/system/dns/search': Changed}
- name: a conflict has no answer
  configs:
    a: {config: [{path: '/interface[name=e0]/mtu', value: 1400}]}
    b: {config: [{path: '/interface[name=e0]/mtu', value: 9000}]}
  running: {}
  errors: ['* conflict mtu']
- name: an invalid Config has no answer
  config: [{path: '/interface[name=e0]/mtu', value: 1}]
  running: {}
  errors: ['* type mtu']
- name: an unmanaged rule in between
  config: [{path: '/acl[name=in]/rule', value: [{name: a, action: permit}, {name: b, action: permit}]}]
  running: {acl: [{name: in, rule: [{name: a, action: permit}, {name: x, action: permit}, {name: b, action: permit}]}]}
  want: {}
  unmanaged: ['/acl[name=in]/rule[name=x]']
- name: a missing rule is no new order
  config: [{path: '/acl[name=in]/rule', value: [{name: a, action: permit}, {name: b, action: permit}, {name: c, action: permit}]}]
  running: {acl: [{name: in, rule: [{name: a, action: permit}, {name: c, action: permit}]}]}
  want: {'/acl[name=in]/rule[name=b]': Missing}
- name: a plain list has no order
  config: [{path: '/vlan', value: [{id: 10}, {id: 20}]}]
  running: {vlan: [{id: 20}, {id: 10}]}
  want: {}
- name: an ignored path
  configs:
    a: {deviationRules: [{path: '/interface[name=*]/description', action: Ignore}], config: [{path: '/interface[name=e0]', value: {mtu: 9000, description: up}}]}
  running: {interface: [{name: e0, mtu: 9100, description: down}]}
  want: {'/interface[name=e0]/mtu': Changed}
- name: the longest rule holds
  configs:
    a: {deviationRules: [{path: /interface/mtu, action: Revert}, {path: /interface, action: Ignore}], config: [{path: '/interface[name=e0]', value: {mtu: 9000, description: up}}]}
  running: {interface: [{name: e0, mtu: 9100, description: down}]}
  want: {'/interface[name=e0]/mtu': Changed}
- name: every mode shows drift
  configs:
    a: {revertive: false, suspend: true, config: [{path: '/interface[name=e0]', value: {mtu: 9000, description: up}}]}
  running: {interface: [{name: e0, mtu: 9100, description: down}]}
  want: {'/interface[name=e0]/mtu': Changed, '/interface[name=e0]/description': Changed}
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
            mtu: 9000
  running: {interface: [{name: e0, mtu: 9100}]}
  want: {'/interface[name=e0]/mtu': Changed}
- name: a ConfigSet of SDC on its own
  yaml: |
    apiVersion: config.sdcio.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      target: {targetSelector: {matchLabels: {role: leaf}}}
      config: [{path: /system/offset, value: 1}]
  running: {}
  want: {'/system/offset': Missing}
- name: a ConfigSet of SDC with its Targets
  yaml: |
    apiVersion: config.sdcio.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      target: {targetSelector: {matchLabels: {role: leaf}}}
      config: [{path: /system/offset, value: 1}]
  also: |
    {apiVersion: inv.sdcio.dev/v1alpha1, kind: Target, metadata: {name: leaf1, labels: {role: leaf}}}
    ---
    {apiVersion: inv.sdcio.dev/v1alpha1, kind: Target, metadata: {name: spine1, labels: {role: spine}}}
  running: {}
  want: {'/system/offset': Missing}
  fields: {target: leaf1, config: base.leaf1}
- name: a ConfigSet of SDC that may be for any device
  config: [{path: '/vlan[id=10]', value: {}}]
  also: |
    apiVersion: config.sdcio.dev/v1alpha1
    kind: ConfigSet
    metadata: {name: base}
    spec:
      target: {targetSelector: {matchLabels: {role: leaf}}}
      config: [{path: /system/offset, value: 1}]
  running: {}
  fails: 'the files hold none'
- name: a mistake in a Target is only noted
  config: [{path: '/vlan[id=10]', value: {}}]
  also: |
    {apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1},
      spec: {address: '192.0.2.1:57400', schemaName: lab, adress: x}}
  running: {vlan: [{id: 10}]}
  want: {}
  notes: 'adress'

# How the config was saved
- name: RESTCONF data
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    {"ietf-restconf:data": {"probe:interface": [{"name": "e0", "mtu": 9100}]}}
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: bare data
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    {"data": {"probe:interface": [{"name": "e0", "mtu": 9100}]}}
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: a NETCONF reply
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    <?xml version="1.0"?>
    <nc:rpc-reply xmlns:nc="urn:ietf:params:xml:ns:netconf:base:1.0" message-id="1">
    <nc:data><interface xmlns="urn:plumb:probe"><name>e0</name><mtu>9100</mtu></interface></nc:data></nc:rpc-reply>
    ]]>]]>
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: XML with no envelope
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    <interface xmlns="urn:plumb:probe"><name>e0</name><mtu>9100</mtu></interface>
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: XML with no namespace
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    <config><interface><name>e0</name><mtu> 9100 </mtu></interface></config>
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: a gnmic reply
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    [{"source": "leaf1", "timestamp": 1, "updates": [{"Path": "", "values": {"": {"probe:interface": [{"name": "e0", "mtu": 9100}]}}}]}]
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: a gnmic reply in pieces
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    [{"timestamp": 1, "prefix": "native:/interface[name=e0]", "updates": [
      {"Path": "mtu", "values": {"mtu": 9100}},
      {"Path": "counters/in-octets", "values": {"counters/in-octets": 5}},
      {"Path": "turbo", "values": {"turbo": true}}]}]
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
  notes: '/interface[name=e0]/turbo'
- name: gnmic's values
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    [{"probe:interface": [{"name": "e0", "mtu": 9100}]}]
  want: {'/interface[name=e0]/mtu': Changed}
  fields: {value: 9100}
- name: a gnmic reply of two devices
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    [{"source": "a", "updates": []}, {"source": "b", "updates": []}]
  fails: 'several devices'
- name: no notification
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    []
  fails: 'failed read'
- name: a RESTCONF error
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    {"ietf-restconf:errors": {"error": [{"error-tag": "access-denied"}]}}
  fails: 'failed read'
- name: a NETCONF error
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    <rpc-reply><rpc-error><error-tag>access-denied</error-tag></rpc-error></rpc-reply>
  fails: 'access-denied'
- name: JSON that is cut off
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    {"probe:interface": [{"name": 
  fails: 'running: '
- name: XML that is cut off
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    <interface xmlns="urn:plumb:probe"><name>e0</name><mtu>9100<
  fails: 'running: line'
- name: bad JSON
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    {"system": {
      "hostname": "r1",
      "tacacs-secret": hunter2}}
  fails: 'line 3'
  hidden:
  - 'hunter2'
  - '''h'''
- name: CLI text
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: |
    set interface e0 mtu 9100
  fails: 'neither'
- name: an empty file
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: ''
  fails: 'is empty'
- name: another device's config
  config: [{path: '/interface[name=e0]/mtu', value: 9000}]
  running: {'acme:ports': {}}
  fails: 'the models know nothing in this file (/acme:ports)'
- name: a statement that Junos has deactivated
  config: [{path: "/interface[name=e0]/mtu", value: 9000}]
  also: '{apiVersion: plumb.dev/v1alpha1, kind: Target, metadata: {name: leaf1}, spec: {profile: junos}}'
  running: <data><interface><name>e0</name><mtu inactive="inactive">9000</mtu></interface></data>
  want: {"/interface[name=e0]/mtu": Missing}
- name: that attribute means nothing to other devices
  config: [{path: "/interface[name=e0]/mtu", value: 9000}]
  running: <data><interface><name>e0</name><mtu inactive="inactive">9000</mtu></interface></data>
  want: {}
