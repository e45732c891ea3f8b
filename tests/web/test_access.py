"""The token, the size limits, and the `serve` command."""

import os
import pty
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from gaitstream.errors import SetupError
from gaitstream.settings.load import load_settings
from gaitstream.web.token import api_token
from tests.support.command import gaitstream, running
from tests.support.needs import free_port, wait_for
from tests.web import rig


def first_line(api, *headers):
    """Send only the headers of an upload, and return the answer's status line."""
    lines = ["POST /api/people HTTP/1.1", "Host: here", *headers]
    lines += ["Content-Type: multipart/form-data; boundary=x", "", ""]
    with socket.create_connection(("127.0.0.1", api.base_url.port), rig.PATIENCE_S) as peer:
        peer.sendall("\r\n".join(lines).encode())
        return peer.makefile().readline()


def test_every_route_in_the_schema_needs_the_token(api):
    token = api.headers.pop("Authorization").split()[1]
    paths = api.get("/openapi.json").json()["paths"]
    assert {"/api/people", "/api/history", "/api/events", "/api/status", "/metrics"} <= set(paths)
    for path, operations in paths.items():
        for method, operation in operations.items():
            assert operation["security"] == [{"HTTPBearer": []}]
            for given in (None, "Bearer", f"Bearer {token[:-1]}", f"Basic {token}", b"Bearer \xe9"):
                headers = {"Authorization": given} if given else {}
                url = re.sub(r"{\w+}", "1", path)
                answer = api.request(method, url, headers=headers, params={"token": token})
                assert answer.status_code == 401, (method, path, given)
                assert "Authorization: Bearer TOKEN" in answer.json()["detail"]
    assert api.get("/api/people", headers={"Authorization": f"bearer  {token}"}).json() == []


def test_every_json_answer_has_a_type(api):
    for operations in api.get("/openapi.json").json()["paths"].values():
        for operation in operations.values():
            content = operation["responses"]["200"]["content"]
            assert "application/json" not in content or content["application/json"]["schema"]


def test_an_upload_is_refused_before_any_of_it_is_sent(api):
    signed = f"Authorization: {api.headers['Authorization']}"
    assert " 401 " in first_line(api, "Content-Length: 5000")
    assert " 401 " in first_line(api, "Content-Length: 5000", "Expect: 100-continue")
    assert " 413 " in first_line(api, signed, "Content-Length: 1000000001")


def test_a_body_of_undeclared_length_is_cut_off_at_the_limit():
    def chunks():
        yield b'--x\r\nContent-Disposition: form-data; name="videos"; filename="a.mp4"\r\n\r\n'
        yield from [bytes(100_000)] * 21

    with rig.serving(**{"api.max_upload_mb": 2}) as api:
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        answer = api.post("/api/people", content=chunks(), headers=form)
        assert answer.status_code == 413
        assert "2 MB" in answer.json()["detail"]
        assert api.patch("/api/people/p1", json={"name": "x" * 1_500_000}).status_code == 413


def test_nothing_personal_is_cached_and_no_page_comes_from_elsewhere(api):
    assert api.get("/api/people").headers["Cache-Control"] == "no-store"
    policy = api.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert [api.get(page).status_code for page in ("/docs", "/redoc")] == [404, 404]


def test_the_generated_token_is_private_and_the_same_for_all(home):
    with ThreadPoolExecutor(8) as pool:
        tokens = set(pool.map(api_token, [load_settings()] * 8))
    assert tokens == {(home / "api-token").read_text().strip()}
    assert len(tokens.pop()) >= 32
    assert (home / "api-token").stat().st_mode & 0o077 == 0
    assert [file.name for file in home.iterdir()] == ["api-token"]


def test_a_token_file_is_read_as_an_editor_saves_it(home):
    (home / "api-token").write_bytes(b"\xef\xbb\xbfmy-token\r\n")
    assert api_token(load_settings()) == "my-token"
    (home / "api-token").write_text("\n")
    with pytest.raises(SetupError, match="no usable token"):
        api_token(load_settings())


@pytest.mark.parametrize("token", ["  ", "pässword"])
def test_a_token_that_no_header_could_carry_is_refused(token):
    with pytest.raises(SetupError, match=r"api\.token"):
        load_settings(flags={"api.token": token})


@pytest.mark.parametrize(
    ("configured", "ending"), [("", signal.SIGINT), ("chosen-token\n", signal.SIGTERM)]
)
def test_serve_logs_no_token_and_stops_cleanly_with_a_listener(home, redis_url, configured, ending):
    port = free_port()
    address = f"http://127.0.0.1:{port}/"
    options = {"env": {"GAITSTREAM_API_TOKEN": configured}, "stderr": subprocess.PIPE, "text": True}
    with running("serve", "--port", port, "--redis", redis_url, **options) as server:
        wait_for(lambda: rig.answers(address))
        assert (home / "api-token").exists() != bool(configured)
        token = (configured or (home / "api-token").read_text()).strip()
        with rig.client(address, token) as api, api.stream("GET", "/api/events") as stream:
            assert stream.status_code == 200
            server.send_signal(ending)
            stream.read()
        (line,) = server.communicate()[1].splitlines()
    assert server.returncode == 0
    assert address in line
    assert token not in line
    with pytest.raises(httpx.ConnectError):
        httpx.get(address, trust_env=False)


def test_a_terminal_gets_a_link_that_signs_in(home):
    screen, terminal = pty.openpty()
    with running("serve", "--port", free_port(), stderr=terminal), os.fdopen(screen) as lines:
        os.close(terminal)
        assert lines.readline().endswith(f"/#token={(home / 'api-token').read_text()}")


def test_a_port_in_use_gives_one_line(api):
    (line,) = gaitstream("serve", "--port", api.base_url.port, status=2).stderr.splitlines()
    assert "already in use" in line
    assert "--port" in line


def test_the_docs_list_every_route(api):
    page = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
    paths = api.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `([A-Z]+ /\S+)` \|", page, re.MULTILINE)) == routes
