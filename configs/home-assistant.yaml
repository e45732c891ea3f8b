# Each camera and person appears in Home Assistant as a device, through its MQTT integration.
cameras:
  hallway:
    source: rtsp://camera.example/stream1
    lines:  # who crosses it inwards is home, and outwards away
      front-door: {from: [0.3, 0.5], to: [0.3, 1], inside: [0.8, 0.8]}

mqtt:
  host: homeassistant.example
  username: gaitstream  # the password comes from GAITSTREAM_MQTT_PASSWORD
  max_age_s: 60  # after an outage, do not announce walks that are long over

history:
  days: 7
