apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: plumb
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: plumb}
  podMetricsEndpoints:
  - port: metrics
