"""Reaching Redis: URLs, passwords, TLS, prefixes, and what is said when it fails."""

import socket
import subprocess

import pytest
import redis

from gaitstream.bus.connection import connect, connect_if_any
from gaitstream.bus.memory_server import MemoryServer
from gaitstream.bus.url import parse_address
from gaitstream.errors import SetupError
from gaitstream.settings.load import load_settings
from tests.support.command import gaitstream
from tests.support.needs import free_port, program, wait_for
from tests.support.redis_server import RedisServer
from tests.support.site import Site

PASSWORD = "s3@cr#et%/:?"


def reach(url, **more):
    flags = {f"redis.{key}": value for key, value in {"url": url, **more}.items()}
    return connect(load_settings(flags=flags))


def carries_a_walk(bus):
    with bus:
        site = Site(bus)
        site.send("a")
        site.work()
        return site.event_ids == ["a-ended"]


@pytest.mark.parametrize(
    ("url", "nodes", "options"),
    [
        ("redis://host", [("host", 6379)], {}),
        (" REDIS://host:7/2/\n", [("host", 7)], {"db": 2}),
        ("redis://me:p%40ss@[::1]:7", [("::1", 7)], {"username": "me", "password": "p@ss"}),
        ("redis://secret@host?db=3", [("host", 6379)], {"password": "secret", "db": 3}),
        ("rediss+cluster://a:1,b:2/0", [("a", 1), ("b", 2)], {"ssl": True}),
        ("unix:///run/a@b.sock?db=1", [], {"unix_socket_path": "/run/a@b.sock", "db": 1}),
        ("unix://:pw@/run/r.sock", [], {"unix_socket_path": "/run/r.sock", "password": "pw"}),
    ],
)
def test_urls(url, nodes, options):
    address = parse_address(url)
    assert (address.nodes, address.options) == (nodes, options)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("localhost:6379", "should start with redis://"),
        ("redis://:hunter2", "host or port"),
        ("redis://:hunter2@host:99999", "host or port"),
        ("redis://:hunter2@host/zero", "database number"),
        ("redis://:hunter2@a,b", "several hosts"),
        ("redis+sentinel://:hunter2@a", "name the master"),
        ("redis+cluster://a/1", "only database 0"),
        ("redis://a?pasword=hunter2", "takes the options"),
        ("rediss://a?ssl_ca_certs=/no/such.pem", "not a file"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(url, advice):
    with pytest.raises(SetupError, match=advice) as raised:
        parse_address(url)
    assert "hunter2" not in str(raised.value)


def test_a_password_works_as_typed_and_a_wrong_one_is_not_shown(tmp_path):
    with RedisServer(tmp_path, password=PASSWORD) as server:
        assert carries_a_walk(reach(f"redis://:{PASSWORD}@127.0.0.1:{server.port}"))
        assert carries_a_walk(reach(server.url, password=PASSWORD, prefix="second"))
        for password in (None, "hunter2"):
            with pytest.raises(SetupError, match="Check its password") as raised:
                reach(server.url, password=password)
            assert "hunter2" not in str(raised.value)


@pytest.fixture
def tls(tmp_path):
    """Lines for a server that demands a client's certificate, and a URL's query that gives one."""
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([program("openssl"), *request.split(), *files], check=True, capture_output=True)
    lines = [
        f"tls-cert-file {certificate}",
        f"tls-key-file {key}",
        f"tls-ca-cert-file {certificate}",
    ]
    return lines, f"ssl_certfile={certificate}&ssl_keyfile={key}&ssl_ca_certs={certificate}"


def test_tls_is_used_and_verified(tmp_path, tls):
    (lines, query), port = tls, free_port()
    with RedisServer(tmp_path, *lines, f"tls-port {port}"):
        url = f"rediss://127.0.0.1:{port}?{query}"
        assert carries_a_walk(reach(url))
        with pytest.raises(SetupError, match="certificate verify failed"):
            reach(url.partition("&ssl_ca_certs")[0])


def test_sentinel_with_tls_and_two_passwords(tmp_path, tls):
    (lines, query), port, sentinel_port = tls, free_port(), free_port()
    watch = [f"sentinel monitor site 127.0.0.1 {port} 1", "sentinel auth-pass site first"]
    watch += [f"tls-port {sentinel_port}", "tls-replication yes"]
    with (
        RedisServer(tmp_path / "master", *lines, f"tls-port {port}", password="first"),
        RedisServer(tmp_path / "sentinel", *lines, *watch, password="second", sentinel=True),
    ):
        url = f"rediss+sentinel://:first@127.0.0.1:{sentinel_port}/site/1?{query}"
        assert carries_a_walk(reach(url, sentinel_password="second"))


def test_cluster_with_tls_and_a_password(tmp_path, tls):
    (lines, query), port = tls, free_port()
    lines += ["cluster-enabled yes", f"cluster-port {free_port()}", "cluster-announce-ip 127.0.0.1"]
    with RedisServer(
        tmp_path, *lines, f"tls-port {port}", "tls-cluster yes", password="pw"
    ) as node:
        node.client.execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
        wait_for(lambda: node.client.cluster("INFO")["cluster_state"] == "ok")
        assert carries_a_walk(reach(f"rediss+cluster://127.0.0.1:{port}?{query}", password="pw"))


def test_two_sites_share_a_server_under_their_own_prefixes(redis_url):
    north, south = Site(reach(redis_url, prefix="north")), Site(reach(redis_url, prefix="south"))
    north.send("n")
    south.send("s")
    north.work()
    assert (north.event_ids, south.event_ids, south.queue["backlog"]) == (["n-ended"], [], 1)
    assert {key.split(b":")[0] for key in north.redis.scan_iter()} == {b"{north}", b"{south}"}


def test_a_cluster_node_that_is_named_as_a_single_server_is_explained(tmp_path):
    with (
        RedisServer(tmp_path, "cluster-enabled yes", f"cluster-port {free_port()}") as node,
        pytest.raises(SetupError, match=r"redis\+cluster://"),
    ):
        reach(node.url)


@pytest.mark.parametrize("scheme", ["redis", "redis+cluster", "redis+sentinel"])
def test_a_server_that_is_down_gives_one_line_and_status_2(scheme):
    path = "/site" if "sentinel" in scheme else ""
    url = f"{scheme}://:hunter2@127.0.0.1:{free_port()}{path}"
    [line] = gaitstream("worker", "recognize", "--redis", url, status=2).stderr.splitlines()
    assert f"Cannot reach Redis at {scheme}://127.0.0.1" in line
    assert "hunter2" not in line
    assert len(line) < 300


def test_with_no_server_a_command_says_how_to_get_one():
    assert connect_if_any(load_settings()) is None
    with pytest.raises(SetupError, match="gaitstream run"):
        connect(load_settings())


def test_the_memory_server_needs_its_password():
    with MemoryServer() as server:
        for password in (None, "0" * 32):
            with pytest.raises(SetupError, match="Check its password"):
                reach(f"redis://127.0.0.1:{server.server_address[1]}", password=password)
        with socket.create_connection(server.server_address) as client:
            client.sendall(b"*3\r\n$3\r\nSET\r\n")
            assert client.recv(100).startswith(b"-NOAUTH")


def test_the_memory_server_carries_large_values_errors_and_subscriptions():
    with MemoryServer() as server, reach(server.url) as bus, bus.redis.pubsub() as listener:
        value = bytes(range(256)) * 80_000
        bus.redis.set("model", value)
        assert bus.redis.get("model") == value
        with pytest.raises(redis.ResponseError, match=r"^WRONGTYPE"):
            bus.redis.xlen("model")
        listener.subscribe("preview")
        wait_for(lambda: bus.redis.publish("preview", b"frame"))
        assert wait_for(lambda: listener.get_message(True))["data"] == b"frame"
