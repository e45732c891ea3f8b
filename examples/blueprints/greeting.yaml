blueprint:
  name: "gaitstream: greet someone"
  description: >-
    Runs as soon as a camera recognises someone, once for each pass. The actions can use the
    variables `person` and `camera`. Gait is evidence for a prompt: never let it open a door.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    cameras:
      name: Cameras
      description: The Recognised entity of each.
      selector:
        entity:
          multiple: true
          filter: {integration: mqtt, domain: event}
    people:
      name: People
      description: Their enrolled names. Leave it empty for everyone.
      default: []
      selector:
        text: {multiple: true}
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
  people: !input people
  person: "{{ trigger.to_state.attributes.get('person') }}"
  camera: "{{ trigger.to_state.attributes.get('camera') }}"
conditions:
  - "{{ trigger.from_state is not none and trigger.to_state.attributes.event_type == 'known' }}"
  - "{{ not people or trigger.to_state.attributes.person in people }}"
actions: !input actions
