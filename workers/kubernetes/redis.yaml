apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app: redis}
  ports:
    - port: 6379
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999}
      containers:
        - name: redis
          image: redis:7.2-alpine
          args:
            [redis-server, --requirepass, $(REDISCLI_AUTH), --appendonly, "yes", --save, "",
             --aof-use-rdb-preamble, "no", --maxmemory-policy, noeviction]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: gaitstream-env, key: GAITSTREAM_REDIS_PASSWORD}
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
          resources:
            requests: {cpu: 100m, memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
