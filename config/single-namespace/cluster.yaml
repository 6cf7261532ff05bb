# The few rights that no namespace can grant.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: plumb-cluster}
rules:
# To tell an uninstall from a wish to take config off the devices.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [configs.plumb.dev, configsets.plumb.dev, deviations.plumb.dev, schemas.plumb.dev, targets.plumb.dev]
  verbs: [get]
# To check who calls plumb's API.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: plumb-cluster}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plumb-cluster}
subjects:
- {kind: ServiceAccount, name: plumb, namespace: plumb-system}
