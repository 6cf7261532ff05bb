apiVersion: plumb.dev/v1alpha1
kind: ConfigSet
metadata:
  name: ntp
spec:
  targetSelector: {}
  template:
    spec:
      config:
      - {path: "/system/ntp/server[address=old.example.com]", value: {}}
      - {path: "/system/ntp/server[address=new.example.com]", value: {}}
