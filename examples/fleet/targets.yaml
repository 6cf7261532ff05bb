# Applying these adds labels and variables to the Targets that the lab has made.
apiVersion: plumb.dev/v1alpha1
kind: Target
metadata:
  name: leaf1
  labels: {role: leaf, pair: a}
spec:
  vars: {rack: 11, dns: [192.0.2.53, 198.51.100.53]}
---
apiVersion: plumb.dev/v1alpha1
kind: Target
metadata:
  name: leaf2
  labels: {role: leaf, pair: a}
spec:
  vars: {rack: 12, dns: [192.0.2.53, 198.51.100.53]}
---
apiVersion: plumb.dev/v1alpha1
kind: Target
metadata:
  name: leaf3
  labels: {role: leaf, pair: b}
spec:
  vars: {rack: 21, dns: [192.0.2.53, 198.51.100.53]}
---
apiVersion: plumb.dev/v1alpha1
kind: Target
metadata:
  name: leaf4
  labels: {role: leaf, pair: b}
spec:
  vars: {rack: 22, dns: [192.0.2.53, 198.51.100.53]}
