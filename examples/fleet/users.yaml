apiVersion: v1
kind: Secret
metadata:
  name: ops-june
stringData:
  password: first-password
---
apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata:
  name: users
spec:
  targetSelector:
    matchLabels: {role: leaf}
  template:
    spec:
      config:
      - path: /system/user[name=ops]/password
        valueFrom:
          secretKeyRef: {name: ops-june, key: password}
