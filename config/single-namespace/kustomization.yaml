# In place of the whole install: plumb serves the namespace "network", and can
# read the Secrets of no other. That namespace and the CRDs must exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- ../rbac
- ../access
- cluster.yaml
patches:
- target: {kind: ClusterRoleBinding, name: plumb}
  options: {allowKindChange: true}
  patch: |
    - {op: replace, path: /kind, value: RoleBinding}
    - {op: add, path: /metadata/namespace, value: network}
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --namespace=network}
