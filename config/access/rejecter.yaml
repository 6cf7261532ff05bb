# A viewer who may also reject deviations, and so only put back what a Config says.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: plumb-rejecter}
rules:
- apiGroups: [plumb.dev]
  resources: [configs, configsets, deviations, schemas, targets]
  verbs: [get, list, watch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
# The versions of ConfigSets, which plumb features reads.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [get]
- apiGroups: [plumb.dev]
  resources: [deviations]
  verbs: [patch, delete]
---
# Rejecting one entry takes a patch, but a patch of an entry's value would be
# written to the device. RBAC cannot tell the two apart, so this does: whoever
# may patch a Deviation but not update it may only remove entries.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: plumb-rejecter}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [plumb.dev]
      apiVersions: ["*"]
      resources: [deviations]
      operations: [UPDATE]
  matchConditions:
  - name: may-not-update
    expression: "!authorizer.requestResource.check('update').allowed()"
  validations:
  - reason: Forbidden
    message: you may only remove entries from a Deviation, or delete it; other changes need the right to update it
    expression: >-
      object.spec.deviations.all(path, path in oldObject.spec.deviations && object.spec.deviations[path] == oldObject.spec.deviations[path])
      && object.spec.size() == oldObject.spec.size()
      && object.spec.all(field, field == 'deviations' || object.spec[field] == oldObject.spec[field])
      && object.metadata.?annotations == oldObject.metadata.?annotations
      && object.metadata.?labels == oldObject.metadata.?labels
      && object.metadata.?finalizers == oldObject.metadata.?finalizers
      && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: plumb-rejecter}
spec:
  policyName: plumb-rejecter
  validationActions: [Deny]
