apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: plumb}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb}
subjects:
- {kind: ServiceAccount, name: plumb, namespace: plumb-system}
