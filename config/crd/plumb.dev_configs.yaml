---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: configs.plumb.dev
spec:
  group: plumb.dev
  names:
    categories:
    - plumb
    kind: Config
    listKind: ConfigList
    plural: configs
    singular: config
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetName
      name: Target
      type: string
    - jsonPath: .spec.priority
      name: Priority
      priority: 1
      type: integer
    - jsonPath: .status.mode.name
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="InSync")].status
      name: InSync
      type: string
    - jsonPath: .status.deviations
      name: Deviations
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Config is config that one device should have.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What the device should have.
            properties:
              acceptFor:
                description: |-
                  How long a new deviation is accepted before it is rejected, such as 4h.
                  If unset, it stands until a user rejects it.
                maxLength: 32
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
                x-kubernetes-validations:
                - message: acceptFor is at least 1s
                  rule: duration(self) >= duration('1s')
              config:
                description: The config, as values at paths.
                items:
                  description: A ConfigItem is a value at a path. It has either value
                    or valueFrom.
                  properties:
                    feature:
                      description: |-
                        The feature of a ConfigSet that the item comes from. Such an item
                        overrides those that name no feature.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    operation:
                      description: |-
                        How the value meets what the device has. Merge, the default, leaves all else alone.
                        Replace owns the whole subtree, and removes from it what no Config sets.
                      enum:
                      - Merge
                      - Replace
                      type: string
                    path:
                      description: |-
                        A gNMI path, such as /interface[name=eth0]. It may end at a leaf, a
                        container, a list entry or a whole list. Module prefixes are optional.
                      maxLength: 16384
                      minLength: 1
                      type: string
                    value:
                      description: 'The value at the path: RFC 7951 JSON, written
                        as YAML.'
                      x-kubernetes-preserve-unknown-fields: true
                    valueFrom:
                      description: Where the value of the leaf at the path comes from,
                        if it is a secret.
                      properties:
                        secretKeyRef:
                          description: A key of a Secret that holds the value in clear,
                            or as the device stores it.
                          properties:
                            key:
                              description: The key.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                      required:
                      - secretKeyRef
                      type: object
                  oneOf:
                  - required: [value]
                  - required: [valueFrom]
                  required:
                  - path
                  type: object
                maxItems: 10000
                type: array
                x-kubernetes-list-type: atomic
              deletionPolicy:
                default: Delete
                description: |-
                  What deleting this Config does. Delete lets go of every leaf, as onRemove
                  says. Orphan leaves the device alone. KeepDeviations lets go of all but
                  the accepted deviations and what they need.
                enum:
                - Delete
                - Orphan
                - KeepDeviations
                type: string
              deviationRules:
                description: What happens to drift at and below certain paths. The
                  longest match holds.
                items:
                  description: A DeviationRule says what happens to drift at and below
                    a path.
                  properties:
                    action:
                      description: |-
                        Revert overwrites drift at once. Accept records it in the Deviation.
                        Ignore does neither: the value is written only when the Config changes it.
                      enum:
                      - Revert
                      - Accept
                      - Ignore
                      type: string
                    path:
                      description: A gNMI path. A key may be * or left out, to match
                        every entry.
                      maxLength: 16384
                      minLength: 1
                      type: string
                  required:
                  - action
                  - path
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              onChange:
                default: KeepDeviations
                description: |-
                  What a change of this Config does to its deviations. KeepDeviations
                  overwrites only those at the leaves that changed. Override overwrites all.
                enum:
                - KeepDeviations
                - Override
                type: string
              onRemove:
                default: Restore
                description: |-
                  What happens to a leaf that this Config lets go of. Restore puts back what
                  the device had before. Delete removes it in any case.
                enum:
                - Restore
                - Delete
                type: string
              priority:
                default: 100
                description: Where Configs set the same leaf, the lowest number wins.
                format: int32
                minimum: 0
                type: integer
              revertive:
                description: |-
                  If true, a change made on the device is reverted at once. If false, it is
                  accepted and recorded in a Deviation. If unset, the Target's label
                  plumb.dev/revertive decides, and then the operator's --revertive flag.
                type: boolean
              secretsDigest:
                description: |-
                  Set by a ConfigSet, on its own Configs only: a keyed digest of the Secrets'
                  values at this Target's last turn. Other values wait for its next turn.
                maxLength: 64
                type: string
              suspend:
                description: Stops all writes for this Config. status.plan shows what
                  waits.
                type: boolean
              targetName:
                description: The Target to configure.
                maxLength: 63
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: targetName cannot be changed
                  rule: self == oldSelf
            required:
            - config
            - targetName
            type: object
          status:
            default:
              conditions:
              - lastTransitionTime: "1970-01-01T00:00:00Z"
                message: waiting for the operator
                observedGeneration: 0
                reason: Progressing
                status: Unknown
                type: Ready
              - lastTransitionTime: "1970-01-01T00:00:00Z"
                message: waiting for the operator
                observedGeneration: 0
                reason: Progressing
                status: "True"
                type: Reconciling
              observedGeneration: -1
            description: |-
              Whether it has. Ready means that this generation is applied, accepted
              deviations aside. InSync is false while there is any deviation.
            properties:
              conditions:
                description: |-
                  Ready is always present. Reconciling is present while plumb works or
                  retries, and Stalled while it waits for a user to change something.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deviations:
                description: The number of deviations, accepted or waiting to be reverted.
                format: int32
                type: integer
              lastApplied:
                description: When a change of this Config was last applied.
                format: date-time
                type: string
              lastHandledReconcile:
                description: The last value of the annotation plumb.dev/reconcile
                  that was acted on.
                type: string
              lastRevert:
                description: When drift from this Config was last reverted.
                format: date-time
                type: string
              mode:
                description: What happens to drift, and why.
                properties:
                  name:
                    description: Revertive or NonRevertive.
                    type: string
                  source:
                    description: 'The setting that decided: Hold, Config, TargetLabel
                      or Flag.'
                    type: string
                required:
                - name
                - source
                type: object
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              pinned:
                description: |-
                  The first 20 values that the device reads back otherwise than they were
                  written, or not at all. They are not drift.
                items:
                  description: Pinned is a value that the device rewrites.
                  properties:
                    path:
                      description: The path.
                      type: string
                    value:
                      description: What the device reads back. Left out if it drops
                        the value, or if it is over 1 KiB.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - path
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              plan:
                description: |-
                  The first 100 changes that wait for the end of a suspension, or for
                  plumb approve. The Ready or InSync condition gives their number.
                items:
                  description: A PlannedChange is a change that would be written.
                  properties:
                    from:
                      description: What the device has. Left out if it is over 1 KiB.
                      x-kubernetes-preserve-unknown-fields: true
                    op:
                      description: create, update or delete.
                      type: string
                    path:
                      description: The path.
                      type: string
                    sensitive:
                      description: True if the change is or holds a secret. It then
                        has no values.
                      type: boolean
                    to:
                      description: What it would get. Left out if it is over 1 KiB.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - op
                  - path
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              secrets:
                description: |-
                  How plumb knows that the device has each secret, for the first 1,000 that
                  have not drifted.
                items:
                  description: A SecretStatus says how plumb knows that a device has
                    a secret.
                  properties:
                    check:
                      description: |-
                        Checked: what the device shows was checked against the clear text.
                        Pinned: it is what the device showed after the write. Unverifiable: the
                        device hides it or shows it differently each time, so drift goes unseen.
                      type: string
                    path:
                      description: The secret's path.
                      type: string
                  required:
                  - check
                  - path
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              shadowed:
                description: The first 20 paths at which another Config wins with
                  another value.
                items:
                  description: Shadowed is a path at which another Config wins.
                  properties:
                    by:
                      description: The Config that wins there.
                      type: string
                    path:
                      description: The path.
                      type: string
                  required:
                  - by
                  - path
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a Config's name may not end in .unmanaged
          rule: '!self.metadata.name.endsWith(''.unmanaged'')'
    selectableFields:
    - jsonPath: .spec.targetName
    served: true
    storage: true
    subresources:
      status: {}
