# For the Prometheus operator, and a Grafana whose sidecar loads dashboards from ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: plumb-system
resources:
- podmonitor.yaml
- prometheusrule.yaml
configMapGenerator:
- name: plumb-grafana
  files: [plumb.json=grafana.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
