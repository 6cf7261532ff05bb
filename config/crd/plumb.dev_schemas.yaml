---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: schemas.plumb.dev
spec:
  group: plumb.dev
  names:
    categories:
    - plumb
    kind: Schema
    listKind: SchemaList
    plural: schemas
    singular: schema
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.modules
      name: Modules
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
        description: A Schema is a set of YANG models, shared by the Targets that
          name it.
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
            description: Where the models come from.
            properties:
              sensitive:
                description: |-
                  Paths to treat as secrets, besides those that the models mark. A container
                  or list stands for all below it.
                items:
                  maxLength: 4096
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              sources:
                description: The places that hold .yang files. Imports are found in
                  any of them.
                items:
                  description: A SchemaSource is one place that holds .yang files.
                  properties:
                    configMap:
                      description: A ConfigMap whose keys are the files. It is read
                        again when it changes.
                      properties:
                        name:
                          description: The object's name.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    directory:
                      description: |-
                        A folder of the operator's. It is read again when the annotation
                        plumb.dev/reconcile changes.
                      properties:
                        path:
                          description: The folder, relative to --schema-root; "."
                            is the root itself.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - path
                      type: object
                    exclude:
                      description: Globs of modules that the device does not implement.
                      items:
                        type: string
                      maxItems: 256
                      type: array
                      x-kubernetes-list-type: atomic
                    git:
                      description: |-
                        A git repository. Its ref is looked up again every 5 minutes, and when
                        the annotation plumb.dev/reconcile changes.
                      properties:
                        path:
                          description: |-
                            The folder that holds the models, where a repository has several
                            releases. Nothing outside it is read, and globs start from it.
                          maxLength: 4096
                          type: string
                        ref:
                          description: |-
                            A tag, a branch, or all 40 digits of a commit. Unset means the
                            repository's default branch.
                          maxLength: 255
                          type: string
                        secretRef:
                          description: |-
                            A Secret. For HTTPS it has username and password, or token, and may have
                            ca.crt. For SSH it has ssh-privatekey and known_hosts.
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        url:
                          description: |-
                            https://host/path, http://host/path, ssh://user@host/path or
                            user@host:path, with no password or token in it.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                    include:
                      description: |-
                        Globs, such as "**/interfaces/**", of the modules that the device
                        implements. The default is all. Other files only serve imports.
                      items:
                        type: string
                      maxItems: 256
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of git, configMap and directory
                    rule: '[has(self.git), has(self.configMap), has(self.directory)].exists_one(set,
                      set)'
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              yangFeatures:
                description: |-
                  The YANG features that the devices have, each as module:feature. An empty
                  list means none. Unset means unknown: every node under an if-feature is
                  then allowed, and constraints that hang on one are skipped.
                items:
                  maxLength: 512
                  pattern: ^[A-Za-z_][-.\w]*:[A-Za-z_][-.\w]*$
                  type: string
                maxItems: 10000
                type: array
                x-kubernetes-list-type: atomic
            required:
            - sources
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
            description: Ready means that the models are compiled.
            properties:
              commits:
                description: The commits that the models in use came from, one for
                  each git source.
                items:
                  description: A SchemaCommit is what the ref of a git source resolved
                    to.
                  properties:
                    commit:
                      description: The commit.
                      type: string
                    ref:
                      description: The tag, branch or commit that was asked for.
                      type: string
                    url:
                      description: The repository.
                      type: string
                  required:
                  - commit
                  - url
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
              digest:
                description: A digest of the models in use.
                type: string
              lastHandledReconcile:
                description: The last value of the annotation plumb.dev/reconcile
                  that was acted on.
                type: string
              modules:
                description: The number of modules that are implemented.
                format: int32
                type: integer
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
              skipped:
                description: The first 20 of them, each with its file, line and reason.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              skippedCount:
                description: The number of constraints in the models that plumb leaves
                  to the device.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
