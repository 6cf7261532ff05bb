---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: deviations.plumb.dev
spec:
  group: plumb.dev
  names:
    categories:
    - plumb
    kind: Deviation
    listKind: DeviationList
    plural: deviations
    singular: deviation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.targetName
      name: Target
      type: string
    - jsonPath: .spec.configName
      name: Config
      type: string
    - jsonPath: .status.count
      name: Count
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A Deviation records where a device differs from the Config of the same name.
          plumb makes it. Remove an entry to reject that entry, or delete the Deviation
          to reject them all: the device goes back to what the Config says.
          One named TARGET.unmanaged lists config that no Config owns. It is a report
          only, and editing or deleting it never changes the device.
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
            description: The differences that are accepted.
            properties:
              configName:
                description: The Config that it differs from. Absent in a report of
                  unmanaged config.
                type: string
              deviations:
                additionalProperties:
                  description: |-
                    A DeviationEntry is one difference. A whole list entry or presence container
                    that is missing, extra or unmanaged counts as one.
                  properties:
                    changedBy:
                      description: The user who made the change, where the device
                        tells.
                      type: string
                    expires:
                      description: When the entry is rejected. It may be edited or
                        removed.
                      format: date-time
                      type: string
                    intended:
                      description: What the Config says. Left out if it is over 16
                        KiB.
                      x-kubernetes-preserve-unknown-fields: true
                    reason:
                      description: |-
                        Changed: the device has another value, or another order. Missing: the
                        device lacks it. Extra: the device has it, in a subtree that the Config
                        replaces. Unmanaged: the device has it, and no Config owns it.
                      enum:
                      - Changed
                      - Missing
                      - Extra
                      - Unmanaged
                      type: string
                    sensitive:
                      description: True if the difference is or holds a secret. It
                        then has no values.
                      type: boolean
                    since:
                      description: When plumb first recorded a difference here.
                      format: date-time
                      type: string
                    value:
                      description: What the device has. Left out if it is over 16
                        KiB.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - reason
                  type: object
                description: |-
                  The differences, by path. Remove one to reject it, or edit its value
                  to have that written.
                type: object
              targetName:
                description: The Target whose device differs.
                maxLength: 63
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: targetName cannot be changed
                  rule: self == oldSelf
            required:
            - deviations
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
            description: The differences that are not listed in the spec.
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
              count:
                description: 'The number of differences: listed, omitted and pending.'
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              omitted:
                description: 'The number that did not fit: an object holds 1,000 entries
                  or 256 KiB.'
                format: int32
                type: integer
              pending:
                additionalProperties:
                  description: A PendingEntry is drift that waits for a revert.
                  properties:
                    cause:
                      description: Why it is not reverted yet.
                      type: string
                    changedBy:
                      description: The user who made the change, where the device
                        tells.
                      type: string
                    expires:
                      description: When the entry is rejected. It may be edited or
                        removed.
                      format: date-time
                      type: string
                    intended:
                      description: What the Config says. Left out if it is over 16
                        KiB.
                      x-kubernetes-preserve-unknown-fields: true
                    reason:
                      description: |-
                        Changed: the device has another value, or another order. Missing: the
                        device lacks it. Extra: the device has it, in a subtree that the Config
                        replaces. Unmanaged: the device has it, and no Config owns it.
                      enum:
                      - Changed
                      - Missing
                      - Extra
                      - Unmanaged
                      type: string
                    sensitive:
                      description: True if the difference is or holds a secret. It
                        then has no values.
                      type: boolean
                    since:
                      description: When plumb first recorded a difference here.
                      format: date-time
                      type: string
                    value:
                      description: What the device has. Left out if it is over 16
                        KiB.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - cause
                  - reason
                  type: object
                description: Drift that should be reverted and cannot be now, by path.
                type: object
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.targetName
    served: true
    storage: true
    subresources:
      status: {}
