apiVersion: plumb.dev/v1alpha1
kind: Target
metadata:
  name: leaf1
  labels: {role: leaf, pair: a}
spec:
  vars: {rack: 11, dns: [192.0.2.53, 198.51.100.53]}
  sets:
    base: {edition: "2026-12"}
