# Two replicas of `berth schedule`, for pods with `schedulerName: berth`. Apply scheduler-rbac.yaml first.
apiVersion: apps/v1
kind: Deployment
metadata: { name: berth-scheduler, namespace: kube-system }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: berth-scheduler }
  template:
    metadata:
      labels: { app.kubernetes.io/name: berth-scheduler }
    spec:
      serviceAccountName: berth-scheduler
      priorityClassName: system-cluster-critical
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: berth-scheduler }
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: berth
          # Build it from deploy/Containerfile, and name it here as your registry does.
          image: localhost/berth:0.1.0
          args: [schedule, --scheduler-name=berth, "--listen=0.0.0.0:10251"]
          ports: [{ name: metrics, containerPort: 10251 }]
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 100m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
