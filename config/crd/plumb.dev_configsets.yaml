---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: configsets.plumb.dev
spec:
  group: plumb.dev
  names:
    categories:
    - plumb
    kind: ConfigSet
    listKind: ConfigSetList
    plural: configsets
    singular: configset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.updated
      name: Updated
      type: integer
    - jsonPath: .status.rollout.revision
      name: Revision
      priority: 1
      type: string
    - jsonPath: .status.rollout.phase
      name: Phase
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
          A ConfigSet gives each Target that it selects a Config, named <set>.<target>,
          and rolls every change out in turn.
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
            description: What the Targets should have, and how it gets to them.
            properties:
              edition:
                description: The edition of the Targets that name none. By default
                  it is the first.
                maxLength: 63
                pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                type: string
              editions:
                description: Named sets of features, oldest first. Each includes those
                  before it.
                items:
                  description: An Edition is the editions before it, with some features
                    turned on or off.
                  properties:
                    disable:
                      description: The features that it turns off.
                      items:
                        description: A Name is that of a feature or an edition.
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                        type: string
                      maxItems: 256
                      type: array
                      x-kubernetes-list-type: set
                    enable:
                      description: The features that it turns on.
                      items:
                        description: A Name is that of a feature or an edition.
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                        type: string
                      maxItems: 256
                      type: array
                      x-kubernetes-list-type: set
                    name:
                      description: Its name.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: two editions have the same name
                  rule: self.all(a, self.exists_one(b, a.name == b.name))
              features:
                description: Named snippets of config, which editions and Targets
                  turn on and off.
                items:
                  description: A Feature is a named snippet of config.
                  properties:
                    config:
                      description: What a Target gets while the feature is on.
                      items:
                        description: A TemplateItem is a value at a path, with variables.
                          It has either value or valueFrom.
                        properties:
                          operation:
                            description: Merge, the default, or Replace, as in a Config.
                            enum:
                            - Merge
                            - Replace
                            type: string
                          path:
                            description: A gNMI path, whose key values may hold variables.
                            maxLength: 16384
                            minLength: 1
                            type: string
                          value:
                            description: The value at the path. A scalar that is one
                              variable and nothing else takes its JSON whole.
                            x-kubernetes-preserve-unknown-fields: true
                          valueFrom:
                            description: Where the value of the leaf at the path comes
                              from, if it is a secret.
                            properties:
                              secretKeyRef:
                                description: A key of a Secret that holds the value
                                  in clear, or as the device stores it.
                                properties:
                                  key:
                                    description: The key.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: The Secret's name, which may hold
                                      variables.
                                    maxLength: 1024
                                    pattern: ^([-.a-z0-9]|\$\((target\.name|(vars|labels)\.[^()]+)\))+$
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
                    deprecated:
                      description: If set, using the feature gives a warning with
                        this text.
                      maxLength: 1024
                      type: string
                    name:
                      description: Its name.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - config
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              release:
                description: Takes the config, features and editions from the releases
                  of a channel.
                properties:
                  channel:
                    description: The channel to follow.
                    pattern: ^[-.a-z0-9]{1,253}$
                    type: string
                  graphURL:
                    description: The graph service, as plumb graph serve prints it.
                    maxLength: 2048
                    pattern: ^https?://[^/@\s]+(/\S*)?$
                    type: string
                  publicKeyRef:
                    description: |-
                      A key of a Secret that holds an Ed25519 public key in PEM. If set, the
                      graph must be signed with it, current, and no older than the last one seen.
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
                  pullSecretRef:
                    description: A Secret of type kubernetes.io/dockerconfigjson with
                      the registry's login.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  version:
                    description: The version to move to. By default it is the newest
                      that can be reached.
                    maxLength: 128
                    pattern: ^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[-.0-9A-Za-z]+)?(\+[-.0-9A-Za-z]+)?$
                    type: string
                required:
                - channel
                - graphURL
                type: object
              rollout:
                description: How a change spreads. If unset, every Target gets it
                  at once, and none halts another.
                properties:
                  alertGate:
                    description: Starts no Target while a critical alert fires.
                    properties:
                      prometheusURL:
                        description: The server, such as http://prometheus:9090. While
                          it cannot be asked, no Target starts.
                        maxLength: 2048
                        pattern: ^https?://[^/@\s]+(/\S*)?$
                        type: string
                      query:
                        description: |-
                          An instant query. No Target starts while it returns a series. The default
                          is ALERTS{alertstate="firing",severity="critical"}.
                        maxLength: 4096
                        type: string
                      secretRef:
                        description: A Secret with token, or username and password;
                          and ca.crt, if the server needs it.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - prometheusURL
                    type: object
                  onFailure:
                    default: Halt
                    description: |-
                      What happens when a Target refuses the change, or is unreachable after it.
                      Halt starts no more. RollBack also returns the changed ones to what they had.
                    enum:
                    - Halt
                    - RollBack
                    type: string
                  oneAtATimeBy:
                    description: A label. Targets that have the same value for it
                      never change together.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                    type: string
                  spreadOver:
                    description: Starts the Targets one by one, evenly over this time,
                      such as 24h.
                    maxLength: 32
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                    type: string
                    x-kubernetes-validations:
                    - message: spreadOver is at least 1s
                      rule: duration(self) >= duration('1s')
                  steps:
                    description: The waves. Each takes the share of changed Targets
                      up to its percent. By default there is one.
                    items:
                      description: A Step is one wave of a rollout.
                      properties:
                        hold:
                          description: How long to wait once they are all Ready, such
                            as 1h.
                          maxLength: 32
                          pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                          type: string
                        percent:
                          description: The share of Targets that have the change after
                            this step. Above 0, it is at least one Target.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      required:
                      - percent
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: the percents may not fall
                      rule: self.map(s, s.percent).isSorted()
                    - message: the last step is 100 percent
                      rule: size(self) == 0 || self[size(self) - 1].percent == 100
                type: object
                x-kubernetes-validations:
                - message: give steps or spreadOver, not both
                  rule: '!has(self.steps) || !has(self.spreadOver)'
              suspend:
                description: Pauses the rollout. Drift is still reverted.
                type: boolean
              targetSelector:
                description: The Targets, by their labels. An empty selector selects
                  all in the namespace.
                properties:
                  matchExpressions:
                    description: Requirements that a Target must all meet.
                    items:
                      description: A LabelRequirement is a test of one label.
                      properties:
                        key:
                          description: The label.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: In, NotIn, Exists or DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values, for In and NotIn.
                          items:
                            description: A LabelValue is the value of a Kubernetes
                              label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: A LabelValue is the value of a Kubernetes label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that a Target must all have.
                    maxProperties: 64
                    type: object
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: In and NotIn need values, and Exists and DoesNotExist take
                    none
                  rule: '!has(self.matchExpressions) || self.matchExpressions.all(e,
                    e.operator in [''In'', ''NotIn''] ? has(e.values) && size(e.values)
                    > 0 : !has(e.values) || size(e.values) == 0)'
              template:
                default: {}
                description: The Config that each Target gets.
                properties:
                  metadata:
                    description: Labels and annotations for each Config.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        maxProperties: 64
                        type: object
                      labels:
                        additionalProperties:
                          description: A LabelValue is the value of a Kubernetes label.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?)?$
                          type: string
                        description: Its labels.
                        maxProperties: 64
                        type: object
                    type: object
                  spec:
                    default: {}
                    description: The spec of each Config.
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
                        description: |-
                          The config that every Target gets. $(target.name), $(vars.NAME) and
                          $(labels.KEY) are filled in, in values, key values and Secret names. $$( is a literal $(.
                        items:
                          description: A TemplateItem is a value at a path, with variables.
                            It has either value or valueFrom.
                          properties:
                            operation:
                              description: Merge, the default, or Replace, as in a
                                Config.
                              enum:
                              - Merge
                              - Replace
                              type: string
                            path:
                              description: A gNMI path, whose key values may hold
                                variables.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            value:
                              description: The value at the path. A scalar that is
                                one variable and nothing else takes its JSON whole.
                              x-kubernetes-preserve-unknown-fields: true
                            valueFrom:
                              description: Where the value of the leaf at the path
                                comes from, if it is a secret.
                              properties:
                                secretKeyRef:
                                  description: A key of a Secret that holds the value
                                    in clear, or as the device stores it.
                                  properties:
                                    key:
                                      description: The key.
                                      maxLength: 253
                                      pattern: ^[-._a-zA-Z0-9]+$
                                      type: string
                                    name:
                                      description: The Secret's name, which may hold
                                        variables.
                                      maxLength: 1024
                                      pattern: ^([-.a-z0-9]|\$\((target\.name|(vars|labels)\.[^()]+)\))+$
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
                        description: What happens to drift at and below certain paths.
                          The longest match holds.
                        items:
                          description: A DeviationRule says what happens to drift
                            at and below a path.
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
                              description: A gNMI path. A key may be * or left out,
                                to match every entry.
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
                        description: Where Configs set the same leaf, the lowest number
                          wins.
                        format: int32
                        minimum: 0
                        type: integer
                      revertive:
                        description: |-
                          If true, a change made on the device is reverted at once. If false, it is
                          accepted and recorded in a Deviation. If unset, the Target's label
                          plumb.dev/revertive decides, and then the operator's --revertive flag.
                        type: boolean
                      suspend:
                        description: Stops all writes for this Config. status.plan
                          shows what waits.
                        type: boolean
                    type: object
                type: object
              updates:
                default: {}
                description: When a change may start.
                properties:
                  type:
                    default: Automatic
                    description: |-
                      Automatic starts at once. Scheduled starts Targets only inside a window.
                      Manual waits for plumb rollout approve.
                    enum:
                    - Automatic
                    - Scheduled
                    - Manual
                    type: string
                  windows:
                    description: The windows, for Scheduled.
                    items:
                      description: A Window is a span of local time that comes back
                        each week.
                      properties:
                        days:
                          description: The days on which it opens. By default, every
                            day.
                          items:
                            description: A Day is a day of the week.
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        duration:
                          description: How long it stays open by the local clock,
                            from 1m to 168h.
                          maxLength: 32
                          pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(s|m|h)){1,3}$
                          type: string
                          x-kubernetes-validations:
                          - message: duration is from 1m to 168h
                            rule: duration(self) >= duration('1m') && duration(self)
                              <= duration('168h')
                        start:
                          description: When it opens, such as "02:00".
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        timeZone:
                          default: UTC
                          description: The IANA time zone, such as Europe/Brussels.
                          maxLength: 64
                          pattern: ^[A-Z][-+_A-Za-z0-9]*(/[A-Z][-+_A-Za-z0-9]*){0,2}$
                          type: string
                      required:
                      - duration
                      - start
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-validations:
                - message: type Scheduled needs windows, and no other type takes them
                  rule: (has(self.type) && self.type == 'Scheduled') == has(self.windows)
            required:
            - targetSelector
            type: object
            x-kubernetes-validations:
            - message: release takes the place of template.spec.config, features and
                editions
              rule: '!has(self.release) || !(has(self.features) || has(self.editions)
                || has(self.template.spec.config))'
            - message: give template.spec.config, features or release
              rule: has(self.release) || has(self.features) || has(self.template.spec.config)
            - fieldPath: .edition
              message: edition is none of the editions
              rule: '!has(self.edition) || has(self.release) || (has(self.editions)
                && self.editions.exists(e, e.name == self.edition))'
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
              How far it has come. Ready means that every Target has it. Otherwise the
              Ready condition says what the rollout waits for.
            properties:
              attention:
                description: The first 50 Targets that need attention, or are changing
                  now. Failed ones come first.
                items:
                  description: A TargetNote says how one Target stands in a ConfigSet.
                  properties:
                    message:
                      description: Why.
                      type: string
                    name:
                      description: The Target.
                      type: string
                    state:
                      description: |-
                        Failed: it did not take the change. Invalid: its Config cannot be made, so
                        it keeps what it has. Unavailable: it cannot have its turn now. Or Changing.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
              lastHandledReconcile:
                description: The last value of the annotation plumb.dev/reconcile
                  that was acted on.
                type: string
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              rollout:
                description: The latest rollout.
                properties:
                  changing:
                    description: How many are changing now.
                    format: int32
                    type: integer
                  done:
                    description: How many of them are done.
                    format: int32
                    type: integer
                  failed:
                    description: How many have failed.
                    format: int32
                    type: integer
                  phase:
                    description: Progressing, Waiting, Paused, Halted, RollingBack,
                      RolledBack or Complete.
                    type: string
                  revision:
                    description: The revision. Any change in what a Target would get
                      makes a new one.
                    type: string
                  since:
                    description: When the revision was made.
                    format: date-time
                    type: string
                  step:
                    description: The current step, from 1, if there are steps.
                    format: int32
                    type: integer
                  total:
                    description: The number of Targets that the revision changes,
                      those that it leaves included.
                    format: int32
                    type: integer
                  until:
                    description: When the wait that the Ready condition names will
                      end, if that is known.
                    format: date-time
                    type: string
                  version:
                    description: The newest release that it leads to.
                    type: string
                required:
                - changing
                - done
                - failed
                - phase
                - revision
                - since
                - total
                type: object
              targets:
                description: The number of Targets that it selects.
                format: int32
                type: integer
              updated:
                description: How many of them have what it asks, and are Ready.
                format: int32
                type: integer
              versions:
                description: How many Targets have each release, for the 20 newest
                  in use.
                items:
                  description: A VersionCount is the number of Targets that have a
                    release.
                  properties:
                    targets:
                      description: The number.
                      format: int32
                      type: integer
                    version:
                      description: The release.
                      type: string
                  required:
                  - targets
                  - version
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              warnings:
                description: |-
                  The first 20 warnings and notices: deprecated features in use, features
                  that Targets name and the set lacks, and the risks of updates not taken.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a ConfigSet's name has at most 63 characters, and no dot
          rule: size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}
