"""Events to other systems: MQTT, webhooks and the history."""
