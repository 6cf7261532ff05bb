// Package config holds the manifests that install plumb.
package config

import "embed"

// CRDs holds the definitions of plumb's kinds, as crd/*.yaml.
//
//go:embed crd/*.yaml
var CRDs embed.FS

// Role is the operator's ClusterRole, in YAML.
//
//go:embed rbac/role.yaml
var Role []byte

// ArgoCD is the patch that gives Argo CD its health checks.
//
//go:embed argocd/argocd-cm.yaml
var ArgoCD []byte
