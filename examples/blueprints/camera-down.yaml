blueprint:
  name: "gaitstream: a camera is down"
  description: >-
    Runs when a camera has been down for a while, or gaitstream itself has. The actions can use the
    variables `camera` and `status` (down, or unavailable for gaitstream).
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    cameras:
      name: Cameras
      description: The Status sensor of each.
      selector:
        entity:
          multiple: true
          filter: {integration: mqtt, domain: sensor}
    patience:
      name: For
      description: Long enough for a restart to pass unremarked.
      default: {minutes: 2}
      selector:
        duration:
    actions:
      name: Actions
      selector:
        action:

mode: queued
triggers:
  - trigger: state
    entity_id: !input cameras
    to: [down, unavailable]
    for: !input patience
variables:
  camera: "{{ device_attr(trigger.entity_id, 'name') }}"
  status: "{{ trigger.to_state.state }}"
actions: !input actions
