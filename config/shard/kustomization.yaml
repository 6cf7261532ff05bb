# A second shard, to apply beside the whole install. It serves the Targets that
# are labelled plumb.dev/shard: east. For another, copy this and change "east".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../operator
nameSuffix: -east
labels:
- includeSelectors: true
  pairs: {app.kubernetes.io/instance: plumb-east}
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --shard=east}
