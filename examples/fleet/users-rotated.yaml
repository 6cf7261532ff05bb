apiVersion: v1
kind: Secret
metadata:
  name: ops-december
stringData:
  password: second-password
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
          secretKeyRef: {name: ops-december, key: password}
  updates:
    type: Manual
  rollout:
    steps:
    - {percent: 25, hold: 3s}   # an hour or a day, outside the lab
    - {percent: 100}
    oneAtATimeBy: pair
    onFailure: RollBack
