# plumb's own namespace, and what runs in it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- account.yaml
- networkpolicy.yaml
- ../operator
