# Several cameras, and workers on several machines. Every worker can read this one file.
redis:
  url: rediss://redis.example:6379  # the password comes from GAITSTREAM_REDIS_PASSWORD
  prefix: north-wing  # keeps this site apart from others on the same server

cameras:
  corridor:
    source: rtsp://viewer@corridor.example/stream1
    password_file: /run/secrets/corridor
    zone: [0.1, 0.0, 0.9, 1.0]  # left, top, right, bottom, as shares of the picture
    ignore:
      - [0.0, 0.0, 0.3, 0.08]  # the burnt-in clock
  gate:
    source: http://gate.example/video.mjpg
    rotation: 90  # mounted on its side

recognition:
  wrong_name_rate: 0.005  # stricter than the default 1 in 100, so fewer walks are named

webhooks:
  visitor-log:
    url: https://logs.example/gait
    secret_env: VISITOR_LOG_SECRET  # echo whsec_$(openssl rand -base64 32)
    types: [walk.ended, person.erased]
    known_only: true

log:
  format: json
