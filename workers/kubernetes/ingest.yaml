# One replica reads every camera in the config. For more cameras, copy this Deployment and add
# each copy's camera names to its args. It has no liveness probe: a restart during a Redis
# outage would lose the walks that it holds.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
spec:
  replicas: 1
  strategy: {type: Recreate} # Two readers of one camera would report each walk twice.
  selector:
    matchLabels: {app: ingest}
  template:
    metadata:
      labels: {app: ingest}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001}
      volumes:
        - name: config
          secret: {secretName: gaitstream-config}
      containers:
        - name: ingest
          image: gaitstream
          args: [worker, ingest]
          envFrom:
            - secretRef: {name: gaitstream-env}
          env:
            - {name: GAITSTREAM_REDIS_URL, value: "redis://redis:6379"}
            - {name: GAITSTREAM_CONFIG, value: /etc/gaitstream/gaitstream.yaml}
          readinessProbe:
            exec: {command: [gaitstream, status, --alive, ingest]}
            periodSeconds: 30
            timeoutSeconds: 15
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/gaitstream, readOnly: true}
