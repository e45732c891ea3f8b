"""Events to other systems: MQTT, webhooks, Frigate and the history."""
