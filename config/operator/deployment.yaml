apiVersion: apps/v1
kind: Deployment
metadata: {name: plumb}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    spec:
      serviceAccountName: plumb
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      nodeSelector: {kubernetes.io/os: linux}
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: plumb, app.kubernetes.io/instance: plumb}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: plumb
        image: plumb:dev
        args:
        - serve
        - --health-address=:8081
        - --metrics-address=:8080
        - --api-address=:9443
        - --api-advertise=$(POD_IP)
        - --dashboard-address=127.0.0.1:8090
        env:
        - name: POD_IP
          valueFrom: {fieldRef: {fieldPath: status.podIP}}
        - name: MEMORY_MIB
          valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
        - name: GOMEMLIMIT # a megabyte for each MiB: the collector works harder 5% below the limit, and not at it
          value: $(MEMORY_MIB)000000
        ports:
        - {name: health, containerPort: 8081}
        - {name: metrics, containerPort: 8080}
        - {name: api, containerPort: 9443}
        - {name: dashboard, containerPort: 8090} # on loopback, for kubectl port-forward
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: "2", memory: 2Gi}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
