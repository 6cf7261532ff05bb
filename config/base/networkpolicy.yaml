# Egress is left open, since only you know where your devices, git servers and
# API server are. Probes and kubectl port-forward come from the pod's own node.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: plumb, namespace: plumb-system}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: plumb}
  policyTypes: [Ingress]
  ingress:
  # Every call needs TLS and a token.
  - ports: [{port: api}]
  # Metrics need neither, and name your ConfigSets.
  - ports: [{port: metrics}]
    from:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
