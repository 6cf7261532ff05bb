# The operator's rights. role.yaml is generated.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- role.yaml
- binding.yaml
