apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata:
  name: base
spec:
  targetSelector:
    matchLabels: {role: leaf}
  template:
    spec:
      config:
      - path: /system/snmp/location
        value: $(target.name) in rack $(vars.rack)
      - path: /system/dns/server
        value: $(vars.dns)
  features:
  - name: lldp
    config:
    - {path: /lldp/enabled, value: true}
  - name: telnet
    deprecated: use ssh
    config:
    - {path: /system/telnet, value: {}}
  editions:
  - {name: "2026-06", enable: [telnet]}
  - {name: "2026-12", enable: [lldp], disable: [telnet]}
