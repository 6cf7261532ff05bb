# Sees plumb's objects, and through plumb the devices' config, with secrets masked.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: plumb-viewer}
rules:
- apiGroups: [plumb.dev]
  resources: [configs, configsets, deviations, schemas, targets]
  verbs: [get, list, watch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
# The versions of ConfigSets, which plumb features reads.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get]
