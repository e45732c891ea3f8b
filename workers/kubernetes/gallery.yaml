# Delivery and the dashboard share one SQLite file, so they share one pod.
apiVersion: v1
kind: Service
metadata:
  name: dashboard
spec:
  selector: {app: gallery}
  ports:
    - port: 8750
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: gallery
spec:
  serviceName: dashboard
  selector:
    matchLabels: {app: gallery}
  template:
    metadata:
      labels: {app: gallery}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      volumes:
        - name: config
          secret: {secretName: gaitstream-config}
      containers:
        - name: deliver
          image: gaitstream
          args: [worker, deliver]
          envFrom:
            - secretRef: {name: gaitstream-env}
          env:
            - {name: GAITSTREAM_REDIS_URL, value: "redis://redis:6379"}
            - {name: GAITSTREAM_CONFIG, value: /etc/gaitstream/gaitstream.yaml}
          readinessProbe:
            exec: {command: [gaitstream, status, --alive, deliver]}
            periodSeconds: 30
            timeoutSeconds: 15
          resources:
            requests: {cpu: 100m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/gaitstream, readOnly: true}
            - {name: state, mountPath: /var/lib/gaitstream}
        - name: dashboard
          image: gaitstream
          args: [serve, --host, 0.0.0.0, --port, "8750"]
          envFrom:
            - secretRef: {name: gaitstream-env}
          env:
            - {name: GAITSTREAM_REDIS_URL, value: "redis://redis:6379"}
            - {name: GAITSTREAM_CONFIG, value: /etc/gaitstream/gaitstream.yaml}
          readinessProbe:
            httpGet: {path: /, port: 8750}
            periodSeconds: 30
            timeoutSeconds: 15
          resources:
            requests: {cpu: 100m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/gaitstream, readOnly: true}
            - {name: state, mountPath: /var/lib/gaitstream}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
