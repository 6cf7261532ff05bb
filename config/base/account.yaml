apiVersion: v1
kind: ServiceAccount
metadata: {name: plumb, namespace: plumb-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: plumb-election, namespace: plumb-system}
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plumb-election, namespace: plumb-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plumb-election}
subjects:
- {kind: ServiceAccount, name: plumb, namespace: plumb-system}
