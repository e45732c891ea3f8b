# The least that a site needs: gaitstream run --serve --config configs/one-camera.yaml
cameras:
  entrance:
    source: rtsp://camera.example/stream1
    username: viewer
    password_env: ENTRANCE_PASSWORD  # or `password_file`, or `password`
