# Paste into a new automation's YAML editor. Needs `mqtt` in gaitstream's config.
alias: Say who walked past
mode: queued
triggers:
  - trigger: mqtt
    topic: gaitstream/events
conditions:
  - condition: template
    value_template: >-
      {{ trigger.payload_json.type == 'gaitstream.walk.ended'
         and trigger.payload_json.data.person is not none }}
actions:
  - action: notify.notify
    data:
      message: >-
        {{ trigger.payload_json.data.person }} walked past {{ trigger.payload_json.data.camera }}.
