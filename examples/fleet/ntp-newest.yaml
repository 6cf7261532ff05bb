apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata:
  name: ntp
spec:
  targetSelector:
    matchLabels: {role: leaf}
  release:
    graphURL: http://127.0.0.1:8383
    channel: stable
  rollout:
    oneAtATimeBy: pair
