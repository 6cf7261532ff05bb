# Syncs the folder "network" of a repository. It needs the health checks in config/argocd.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: network
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://example.com/network.git
    targetRevision: main
    path: network
    directory: {recurse: true}
  destination:
    server: https://kubernetes.default.svc
    namespace: network
  syncPolicy:
    # Pruning a Config takes its config off the device, so a person confirms that.
    automated: {selfHeal: true, prune: false}
    # A large Config does not fit in the annotation of a client-side apply.
    syncOptions: [ServerSideApply=true]
