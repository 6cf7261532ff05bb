# The whole install: plumb serves every namespace, from plumb-system.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
# The CRDs are listed here, so that kubectl apply -f crd works too.
- crd/plumb.dev_configs.yaml
- crd/plumb.dev_configsets.yaml
- crd/plumb.dev_deviations.yaml
- crd/plumb.dev_schemas.yaml
- crd/plumb.dev_targets.yaml
- base
- rbac
- access
