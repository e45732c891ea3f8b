"""Events to other systems: MQTT and webhooks."""
