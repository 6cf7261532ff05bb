# An account with no rights yet.
---
{apiVersion: v1, kind: Namespace, metadata: {name: plumb-system}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: net}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: plumb, namespace: plumb-system}}
