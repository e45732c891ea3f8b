blueprint:
  name: "gaitstream: someone unknown at night"
  description: >-
    Runs when someone passes in the given hours and gets no name: their walk matched nobody, or they
    gave no usable gait. The actions can use the variables `camera`, `verdict` (unknown or missed)
    and `reason`. Enrolled people are sometimes unknown too, so prefer a message to an alarm.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    cameras:
      name: Cameras
      description: The Pass entity of each.
      selector:
        entity:
          multiple: true
          filter: {integration: mqtt, domain: event}
    after:
      name: From
      default: "23:00:00"
      selector:
        time:
    before:
      name: Until
      default: "06:00:00"
      selector:
        time:
    actions:
      name: Actions
      selector:
        action:

mode: queued
triggers:
  - trigger: state
    entity_id: !input cameras
    # The entity comes back with its last event after a restart, and that is no new one.
    not_from: unavailable
    not_to: [unavailable, unknown]
variables:
  camera: "{{ trigger.to_state.attributes.get('camera') }}"
  verdict: "{{ trigger.to_state.attributes.get('event_type') }}"
  reason: "{{ trigger.to_state.attributes.get('reason') }}"
conditions:
  - "{{ trigger.from_state is not none and verdict in ['unknown', 'missed'] }}"
  - condition: time
    after: !input after
    before: !input before
actions: !input actions
