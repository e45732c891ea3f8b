"""Logging in to a broker, its rights, and coming back to it."""

import socket
import socketserver
import subprocess
import threading
from contextlib import closing, contextmanager, suppress

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.settings.root import Settings
from gaitstream.sinks import mqtt as mqtt_sink
from gaitstream.sinks.configured import sink_named
from gaitstream.sinks.sink import SinkError
from gaitstream.workers.health import check_health
from tests.support.certificates import self_signed
from tests.support.needs import program, wait_for
from tests.support.sinks import walk


@contextmanager
def relay(port, *, old=False):
    """Stand between us and the broker. Yield the port, and each connection's two sockets.

    The broker never learns that our side has gone. An `old` relay refuses MQTT 5 as 3.1.1 does.
    """
    pairs = []

    def copy(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            hello = self.request.recv(65536)
            if old and b"MQTT\x05" in hello:
                return self.request.sendall(b"\x20\x02\x00\x01")
            far = socket.create_connection(("127.0.0.1", port))
            pairs.append((self.request, far))
            far.sendall(hello)
            threading.Thread(target=copy, args=(far, self.request), daemon=True).start()
            return copy(self.request, far)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield server.server_address[1], pairs
        finally:
            server.shutdown()
            for _, far in pairs:
                far.close()


def check(mqtt, **more):
    with closing(sink_named(Settings(mqtt=mqtt | more), "mqtt")) as sink:
        sink.check()


def problems(bus):
    return " ".join(check_health(bus)["problems"])


def test_tls_and_a_password(mosquitto, mqtt, tmp_path):
    (certificate, key), passwords = self_signed(tmp_path / "broker"), tmp_path / "passwords"
    command = [program("mosquitto_passwd"), "-b", "-c", passwords, "user", "p@ss#"]
    subprocess.run(command, check=True, capture_output=True)
    mosquitto.options = [f"certfile {certificate}", f"keyfile {key}", f"password_file {passwords}"]
    mosquitto.restart()
    mqtt["username"] = "user"
    check(mqtt, password="p@ss#", ca_file=certificate)
    with pytest.raises(SinkError, match="refused the login"):
        check(mqtt, password="wrong", ca_file=certificate)
    with pytest.raises(SinkError, match=r"certificate.*ca_file"):
        check(mqtt, password="p@ss#", tls=True)


def test_the_will_of_a_lost_connection_comes_before_the_next_online(delivering, mosquitto, mqtt):
    with (
        relay(mosquitto.port) as (port, pairs),
        mosquitto.listening() as heard,
        delivering(mqtt=mqtt | {"port": port}),
    ):
        wait_for(lambda: heard)
        ours, brokers = pairs[0]
        ours.shutdown(socket.SHUT_RDWR)
        wait_for(lambda: [text for _, text in heard].count("online") == 2)
        with suppress(OSError):
            brokers.shutdown(socket.SHUT_RDWR)  # As when the broker's keep-alive runs out.
        assert mosquitto.retained()["gaitstream/available"] == "online"
        assert [text for _, text in heard] in (["online", "offline", "online"], ["online"] * 2)


def test_a_stray_offline_is_put_right(delivering, mosquitto, mqtt):
    with mosquitto.listening() as heard, delivering(mqtt=mqtt):
        wait_for(lambda: heard)
        mosquitto.retain({"gaitstream/available": "offline"})
        wait_for(lambda: [text for _, text in heard] == ["online", "offline", "online"])


def test_a_broker_without_mqtt_5_is_used_all_the_same(delivering, bus, mosquitto, mqtt):
    with relay(mosquitto.port, old=True) as (port, _), delivering(mqtt=mqtt | {"port": port}):
        emit(bus, walk())
        wait_for(lambda: "walker-1" in mosquitto.retained().values())


def test_an_event_that_the_acl_denies_waits(delivering, bus, mosquitto, mqtt):
    mosquitto.restart("topic readwrite #", "topic deny gaitstream/events")
    with mosquitto.listening() as heard, delivering(mqtt=mqtt):
        emit(bus, event := walk())
        wait_for(lambda: "write to gaitstream/# in the broker's ACL" in problems(bus))
    topics = [topic for topic, _ in heard]
    assert topics.count("gaitstream/people/walker-1") == 1
    assert topics.count("gaitstream/cameras/door/person") == 1
    mosquitto.restart("topic readwrite #")
    with mosquitto.listening() as heard, delivering(mqtt=mqtt):
        wait_for(lambda: event.id in dict(heard).get("gaitstream/events", ""))


def test_denied_discovery_is_reported_and_holds_up_no_event(
    delivering, bus, mosquitto, mqtt, monkeypatch
):
    monkeypatch.setattr(mqtt_sink, "REVIEW_S", 0.2)
    mosquitto.restart("topic write gaitstream/#")
    with mosquitto.listening() as heard, delivering(mqtt=mqtt):
        emit(bus, walk())
        wait_for(lambda: "gaitstream/events" in dict(heard))
        wait_for(lambda: "write to homeassistant/# in the broker's ACL" in problems(bus))
        mosquitto.allow("topic readwrite #")
        wait_for(lambda: "homeassistant/" in str(heard) and "ACL" not in problems(bus))
