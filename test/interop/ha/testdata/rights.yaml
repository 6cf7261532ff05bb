# The least that an operator with --namespace net needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plumb, namespace: net}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb}
subjects: [{kind: ServiceAccount, name: plumb, namespace: plumb-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: plumb-leases, namespace: plumb-system}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plumb-leases, namespace: plumb-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plumb-leases}
subjects: [{kind: ServiceAccount, name: plumb, namespace: plumb-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: plumb-crds}
rules:
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [configs.plumb.dev, configsets.plumb.dev, deviations.plumb.dev, schemas.plumb.dev, targets.plumb.dev]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: plumb-crds}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb-crds}
subjects: [{kind: ServiceAccount, name: plumb, namespace: plumb-system}]
