apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: plumb}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: plumb, app.kubernetes.io/instance: plumb}
