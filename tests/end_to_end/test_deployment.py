"""The deployment files are valid, and the compose file's commands work as plain processes."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import kubernetes_validate
import pytest
import yaml

from gaitstream.bus.keys import Keys
from gaitstream.cli.main import main
from gaitstream.settings.load import OTHER_VARIABLES, variables
from gaitstream.synthetic.body import Person
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support.command import gaitstream, running
from tests.support.needs import free_port, program, wait_for

ROOT = Path(__file__).parents[2]
WORKERS = ROOT / "workers"
KUBERNETES = "1.33"


def parse(arguments):
    """Raise if `gaitstream` would refuse these arguments."""
    command, context = main, None
    while hasattr(command, "get_command"):
        context = command.context_class(command, parent=context)
        command, arguments = command.get_command(context, arguments[0]), arguments[1:]
    command.make_context(command.name, list(arguments), parent=context)


def check_variables(names):
    ours = {name.removeprefix("GAITSTREAM_") for name in names if name.startswith("GAITSTREAM_")}
    assert ours <= {*variables(), *OTHER_VARIABLES}


@pytest.fixture
def services(tmp_path):
    """The compose file's services, as Compose itself resolves them."""
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("REDIS_PASSWORD='p@ss #1/:'\nGAITSTREAM_API_TOKEN=token\n")
    command = [program("docker-compose"), "config", "--format", "json"]
    resolved = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    return json.loads(resolved)["services"]


def test_compose_services_are_checked_unprivileged_and_on_loopback(services):
    assert set(services) == {"redis", "ingest", "recognize", "deliver", "dashboard"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert service["user"].split(":")[0] not in ("0", "root")
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        check_variables(service["environment"])
    assert not {"ports", "container_name", "volumes"} & set(services["recognize"])


def test_compose_commands_carry_a_walk_from_a_camera_to_the_dashboard(
    services, footage, rtsp_server, tmp_path
):
    redis_port, web_port = str(free_port()), str(free_port())
    config = tmp_path / "gaitstream.yaml"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def local(name, text):
        """Stand in for the network and the mounts. Only two services share a volume."""
        home = tmp_path / ("gallery" if services[name].get("volumes") else name)
        text = text.replace("redis:6379", f"127.0.0.1:{redis_port}").replace("8750", web_port)
        text = text.replace("/etc/gaitstream", str(tmp_path)).replace("0.0.0.0", "127.0.0.1")
        return text.replace("/var/lib/gaitstream", str(home))

    def env(name):
        given = services[name]["environment"].items()
        return {**os.environ, "PATH": path, **{key: local(name, value) for key, value in given}}

    def healthy(name):
        _, first, *rest = (local(name, word) for word in services[name]["healthcheck"]["test"])
        port = ["-p", redis_port] if name == "redis" else []
        return not subprocess.run(
            [first, *port, *rest], env=env(name), capture_output=True
        ).returncode

    video = film(tmp_path / "walk.mp4", Scene((Passage(Person(), start_s=2),), size=(320, 200)))
    with ExitStack() as stack:
        camera = rtsp_server.publish(video)
        config.write_text(yaml.safe_dump({"cameras": {"door": {"source": camera.url}}}))
        program("redis-server")
        place = ["--bind", "127.0.0.1", "--port", redis_port, "--logfile", "redis.log"]
        server = stack.enter_context(
            subprocess.Popen(services["redis"]["command"] + place, cwd=tmp_path)
        )
        stack.callback(server.kill)
        wait_for(lambda: healthy("redis"))
        assert not healthy("recognize")

        shutil.copytree(footage / "home", tmp_path / "gallery")
        names = ("ingest", "recognize", "recognize", "deliver", "dashboard")
        commands = [[local(name, word) for word in services[name]["command"]] for name in names]
        workers = [
            stack.enter_context(running(*command, env=env(name)))
            for name, command in zip(names, commands, strict=True)
        ]
        for name in ("dashboard", "deliver", "recognize", "ingest"):
            wait_for(lambda name=name: healthy(name))
        api = stack.enter_context(
            httpx.Client(headers={"Authorization": "Bearer token"}, timeout=30, trust_env=False)
        )
        wait_for(
            lambda: "walk.ended" in api.get(f"http://127.0.0.1:{web_port}/api/history").text, 120
        )
        state = json.loads(
            gaitstream("status", "--json", "--alive", "deliver", env=env("deliver")).stdout
        )
        assert [worker["role"] for worker in state["workers"]].count("recognize") == 2
        assert (state["model"]["people"], state["cameras"][0]["name"]) == (2, "door")
    assert [worker.returncode for worker in workers] == [0] * len(workers)


def test_the_dockerfile_copies_what_exists_and_drops_root():
    dockerfile = (WORKERS / "Dockerfile").read_text()
    allowed = (WORKERS / "Dockerfile.dockerignore").read_text().split()
    copied = [
        name
        for line in re.findall(r"^COPY (?!--)(.*) \S+$", dockerfile, re.M)
        for name in line.split()
    ]
    assert "uv.lock" in copied
    assert all((ROOT / name).exists() and f"!{name}" in allowed for name in copied)
    assert re.findall(r"^USER (.*)$", dockerfile, re.M) == ["10001:10001"]


def test_systemd_units_verify(tmp_path):
    units = []
    for unit in (WORKERS / "systemd").iterdir():
        text = unit.read_text()
        parse(shlex.split(re.search(r"^ExecStart=(.*)$", text, re.M)[1])[1:])
        check_variables(re.findall(r"^Environment=(\w+)", text, re.M))
        (tmp_path / unit.name).write_text(text.replace("/opt/gaitstream/bin/gaitstream", "/bin/sh"))
        units.append(tmp_path / unit.name.replace("@", "@1"))
    command = [program("systemd-analyze"), "verify", "--man=no", *units]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "gaitstream" not in result.stderr


@pytest.mark.parametrize("may_enter", [True, False])
def test_the_admin_command_runs_as_the_unit_does(tmp_path, may_enter):
    for name, body in {
        "systemd-run": 'printf "%s\\n" "$@"',
        "setpriv": f"exit {int(not may_enter)}",
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o700)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "SUDO_GID": "1234"}
    command = [WORKERS / "gaitstream-admin", "enroll", "A$AP O'Neil", "a.mp4"]
    asked = subprocess.check_output(command, cwd=tmp_path, env=env, text=True).splitlines()
    unit = dict(
        re.findall(r"^(\w+)=(.*)", (WORKERS / "systemd/gaitstream.service").read_text(), re.M)
    )
    executable, *_, config = unit["ExecStart"].split()
    assert asked[-4:] == [executable, "enroll", "A$$AP O'Neil", "a.mp4"]
    assert {
        f"--uid={unit['User']}",
        f"--property=EnvironmentFile={unit['EnvironmentFile']}",
        f"--setenv={unit['Environment']}",
        f"--setenv=GAITSTREAM_CONFIG={config}",
        "--property=SupplementaryGroups=1234",
        f"--working-directory={tmp_path if may_enter else '/'}",
    } <= set(asked)
    known = subprocess.check_output([program("systemd-run"), "--help"], text=True)
    assert [option for option in asked[:-4] if option.partition("=")[0] not in known] == []


def test_kubernetes_manifests_are_valid_and_scale_on_the_queue():
    folder = WORKERS / "kubernetes"
    files = yaml.safe_load((folder / "kustomization.yaml").read_text())["resources"]
    assert {*files, "kustomization.yaml"} == {file.name for file in folder.iterdir()}
    objects = [each for name in files for each in yaml.safe_load_all((folder / name).read_text())]
    by_name = {(each["kind"], each["metadata"]["name"]): each for each in objects}
    for each in objects:
        if not each["apiVersion"].startswith("keda.sh"):
            kubernetes_validate.validate(each, KUBERNETES, strict=True)
        if pod := each["spec"].get("template", {}).get("spec"):
            assert pod["securityContext"]["runAsNonRoot"]
            for container in (c for c in pod["containers"] if c["image"] == "gaitstream"):
                parse(container["args"])
                check_variables(variable["name"] for variable in container["env"])
                if probe := container["readinessProbe"].get("exec"):
                    parse(probe["command"][1:])

    scaling = by_name["ScaledObject", "recognize"]["spec"]
    [trigger] = scaling["triggers"]
    assert ("Deployment", scaling["scaleTargetRef"]["name"]) in by_name
    assert ("TriggerAuthentication", trigger["authenticationRef"]["name"]) in by_name
    assert trigger["metadata"]["stream"] == Keys("gaitstream").cycles
    assert "consumerGroup" not in trigger["metadata"]
