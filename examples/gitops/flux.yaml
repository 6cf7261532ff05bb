apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: network
  namespace: flux-system
spec:
  url: https://example.com/network.git
  ref: {branch: main}
  interval: 1m
---
# Schemas, Targets and Configs. It is ready once the devices have their config.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: devices
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: network}
  path: network/devices
  targetNamespace: network
  interval: 10m
  wait: true
  timeout: 5m
  # Pruning a Config takes its config off the device.
  prune: false
---
# ConfigSets. A rollout may take days, so this does not wait.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: sets
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: network}
  path: network/sets
  targetNamespace: network
  interval: 10m
  prune: false
