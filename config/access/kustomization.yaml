# Roles for people. They are bound to nobody: give them with a RoleBinding.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- viewer.yaml
- rejecter.yaml
- editor.yaml
