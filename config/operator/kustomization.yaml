# One shard: a leader and a standby.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plumb-system
labels:
- includeSelectors: true
  pairs: {app.kubernetes.io/name: plumb, app.kubernetes.io/instance: plumb}
resources:
- deployment.yaml
- disruptionbudget.yaml
