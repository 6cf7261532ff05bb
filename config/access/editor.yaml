# Decides what is on the devices. It reads no Secret itself, but can have plumb
# send any Secret of its namespace to a device or server of its choice.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: plumb-editor}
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
- apiGroups: [plumb.dev]
  resources: [configs, configsets, schemas, targets]
  verbs: [create, update, patch, delete, deletecollection]
- apiGroups: [plumb.dev]
  resources: [deviations]
  verbs: [update, patch, delete, deletecollection]
