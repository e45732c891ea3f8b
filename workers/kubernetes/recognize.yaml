# scaling.yaml sets the number of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recognize
spec:
  selector:
    matchLabels: {app: recognize}
  template:
    metadata:
      labels: {app: recognize}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001}
      volumes:
        - name: config
          secret: {secretName: gaitstream-config}
      containers:
        - name: recognize
          image: gaitstream
          args: [worker, recognize]
          envFrom:
            - secretRef: {name: gaitstream-env}
          env:
            - {name: GAITSTREAM_REDIS_URL, value: "redis://redis:6379"}
            - {name: GAITSTREAM_CONFIG, value: /etc/gaitstream/gaitstream.yaml}
          readinessProbe:
            exec: {command: [gaitstream, status, --alive, recognize]}
            periodSeconds: 30
            timeoutSeconds: 15
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/gaitstream, readOnly: true}
