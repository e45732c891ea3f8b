# Scales recognition on the backlog. Needs KEDA (https://keda.sh).
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - {parameter: password, name: gaitstream-env, key: GAITSTREAM_REDIS_PASSWORD}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: recognize
spec:
  scaleTargetRef: {name: recognize}
  minReplicaCount: 1 # The workers also run the sweep.
  maxReplicaCount: 16
  triggers:
    - type: redis-streams
      authenticationRef: {name: redis}
      metadata:
        address: redis.gaitstream.svc.cluster.local:6379
        # A message is deleted once settled, so the stream's length is the exact backlog.
        # Name no consumerGroup: KEDA would then count only the pending messages.
        stream: "{gaitstream}:cycles"
        streamLength: "200"
