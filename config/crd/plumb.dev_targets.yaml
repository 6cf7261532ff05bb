---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: targets.plumb.dev
spec:
  group: plumb.dev
  names:
    categories:
    - plumb
    kind: Target
    listKind: TargetList
    plural: targets
    singular: target
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.address
      name: Address
      type: string
    - jsonPath: .spec.protocol
      name: Protocol
      priority: 1
      type: string
    - jsonPath: .status.profile
      name: Profile
      priority: 1
      type: string
    - jsonPath: .spec.schemaName
      name: Schema
      priority: 1
      type: string
    - jsonPath: .status.syncMode
      name: Sync
      type: string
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
          A Target is a device, and how to reach it.
          Deleting a Target never changes the device.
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
            description: How to reach the device.
            properties:
              address:
                description: The device's host and port, such as 192.0.2.1:57400 or
                  [2001:db8::1]:57400.
                maxLength: 300
                type: string
                x-kubernetes-validations:
                - message: write host:port, such as 192.0.2.1:57400 or [2001:db8::1]:57400
                  rule: self.matches('^([A-Za-z0-9._-]+|[[][0-9A-Za-z:.%]+[]]):[0-9]{1,5}$')
              confirmTimeout:
                description: |-
                  Makes every write a confirmed commit, which the device rolls back after
                  this time unless plumb can still log in. From 1s to 1h, in whole seconds.
                maxLength: 32
                pattern: ^([0-9]{1,5}(s|m|h)){1,3}$
                type: string
                x-kubernetes-validations:
                - message: confirmTimeout is from 1s to 1h
                  rule: duration(self) >= duration('1s') && duration(self) <= duration('1h')
              credentialsRefs:
                description: |-
                  Secrets that each hold a login, tried in order. For gNMI: username and
                  password, or tls.crt and tls.key, or all four. For NETCONF: username, with
                  password or ssh-privatekey.
                items:
                  description: A Reference names an object in the same namespace.
                  properties:
                    name:
                      description: The object's name.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 4
                type: array
                x-kubernetes-list-type: atomic
              firstContact:
                default: Apply
                description: |-
                  What happens on a device that plumb has never written. Apply writes the
                  Configs at once. Hold shows what would be written in each Config's
                  status.plan, and waits for plumb approve.
                enum:
                - Apply
                - Hold
                type: string
              profile:
                description: |-
                  The kind of device, whose quirks plumb then follows. By default it is
                  detected from what the device announces.
                enum:
                - generic
                - srlinux
                - sros
                - junos
                - eos
                - iosxr
                - iosxe
                type: string
              protocol:
                default: gNMI
                description: The protocol that the device speaks.
                enum:
                - gNMI
                - NETCONF
                type: string
              saveConfig:
                default: true
                description: |-
                  Saves the running config as the startup config after plumb has written.
                  status.startupConfig says if the device has no way to.
                type: boolean
              schemaName:
                description: |-
                  The Schema that holds the device's YANG models. Over NETCONF it may be
                  left out, and the device's own modules are downloaded.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              security:
                default: Verify
                description: |-
                  Verify checks the device's certificate or host key. SkipVerify encrypts
                  and does not check. Plaintext, for gNMI only, sends everything in clear,
                  the password too.
                enum:
                - Verify
                - SkipVerify
                - Plaintext
                type: string
              sets:
                additionalProperties:
                  description: A SetChoice is what a Target chooses from a ConfigSet.
                  properties:
                    edition:
                      description: The edition. If unset, the ConfigSet's own edition
                        holds.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    features:
                      additionalProperties:
                        type: boolean
                      description: Features to turn on or off, whatever the edition
                        says.
                      maxProperties: 256
                      type: object
                  type: object
                description: What this Target chooses from each ConfigSet, by the
                  ConfigSet's name.
                maxProperties: 256
                type: object
              suspend:
                description: Stops all writes to the device. Drift is still reported.
                type: boolean
              sync:
                default: {}
                description: How plumb learns of changes on the device.
                properties:
                  interval:
                    description: |-
                      The time between full reads, such as 30s or 1h30m, and at least 1s.
                      The default is 30s when polling, and 5m when streaming.
                    maxLength: 32
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                    type: string
                    x-kubernetes-validations:
                    - message: the interval is at least 1s
                      rule: duration(self) >= duration('1s')
                  mode:
                    default: Auto
                    description: |-
                      Stream subscribes to changes. Poll reads the device at intervals.
                      Auto streams if the device can, and polls otherwise.
                    enum:
                    - Auto
                    - Stream
                    - Poll
                    type: string
                  paths:
                    description: |-
                      Narrows what is read from a large device to these paths, and to each
                      top-level node in which a Config sets something outside them. Config
                      elsewhere is not reported, and validation does not see it.
                    items:
                      maxLength: 16384
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              trustRef:
                description: |-
                  A Secret that says whom to trust. For gNMI, ca.crt holds the authorities
                  that the device's certificate may come from; without a Secret, the system's
                  are trusted. For NETCONF, known_hosts holds the device's host key.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              validation:
                description: Where the models are wrong about the device.
                properties:
                  skip:
                    description: |-
                      Paths at and below which no constraint is checked: must, when, leafref,
                      mandatory and the like. Types still are. A key may be * or left out.
                    items:
                      maxLength: 16384
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              vars:
                additionalProperties:
                  description: A Value is any JSON value but null.
                  x-kubernetes-preserve-unknown-fields: true
                description: Values for $(vars.NAME) in ConfigSets. Each may be any
                  JSON but null.
                maxProperties: 1000
                type: object
            required:
            - address
            type: object
            x-kubernetes-validations:
            - message: schemaName is required, since gNMI cannot download a device's
                models
              rule: has(self.schemaName) || self.protocol == 'NETCONF'
            - message: NETCONF runs over SSH, so security is Verify or SkipVerify
              rule: self.protocol != 'NETCONF' || self.security != 'Plaintext'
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
            description: Ready means that the device is connected and has been read
              in full.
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
              dataServer:
                description: The address of the gRPC API that tells about this device.
                type: string
              dataServerKey:
                description: |-
                  The SHA-256 digest of that server's public key. A client checks it before
                  it sends a token.
                type: string
              differingModels:
                description: |-
                  The first 20 models that the device announces in another version than
                  the Schema has.
                items:
                  description: A DifferingModel is a YANG module of which the device
                    has another version.
                  properties:
                    device:
                      description: The device's version.
                      type: string
                    name:
                      description: The module's name.
                      type: string
                    schema:
                      description: The Schema's version.
                      type: string
                  required:
                  - device
                  - name
                  - schema
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              lastHandledReconcile:
                description: The last value of the annotation plumb.dev/reconcile
                  that was acted on.
                type: string
              lease:
                description: |-
                  The Lease, as namespace/name, of the shard that serves the Target. No other
                  shard takes it up until this is cleared or that Lease has run out.
                maxLength: 320
                pattern: ^[a-z0-9][-a-z0-9]*/[a-z0-9][-.a-z0-9]*$
                type: string
              ledgerSequence:
                description: How often the ledger has been written. A ledger that
                  is behind this was lost.
                format: int64
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              profile:
                description: The profile in use.
                enum:
                - generic
                - srlinux
                - sros
                - junos
                - eos
                - iosxr
                - iosxe
                type: string
              startupConfig:
                description: |-
                  Saved: plumb's writes outlast a reboot. NotSaved: saving failed, as the
                  condition SaveFailed says. Unsupported: plumb knows no way to save on this
                  device. Absent if saveConfig is false.
                type: string
              syncMode:
                description: 'The sync mode in use: Stream or Poll.'
                type: string
              unknownNodes:
                description: |-
                  The number of nodes that the device has and the Schema lacks.
                  plumb leaves them alone.
                format: int32
                type: integer
              unknownPaths:
                description: The first 20 of their paths.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a Target's name has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
