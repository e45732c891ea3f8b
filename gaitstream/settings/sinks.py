"""Settings of MQTT and webhooks."""

from gaitstream.settings.section import Section


class MqttSettings(Section):
    pass


class WebhookSettings(Section):
    pass
