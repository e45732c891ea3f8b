"""A site has one service and one set of settings. Every other command is its client."""

import shutil
import subprocess
from datetime import timedelta

from gaitstream.bus.models import published_version
from gaitstream.bus.outbox import emit
from gaitstream.bus.server import open_broker
from gaitstream.bus.snapshot import snapshot
from gaitstream.enrolment import changes
from gaitstream.enrolment.erasure import forget
from gaitstream.enrolment.models import ensure_published
from gaitstream.gallery import history, people, site
from gaitstream.settings.load import load_settings
from tests.support import made
from tests.support.command import ended, gaitstream, running
from tests.support.needs import free_port, wait_for
from tests.support.sinks import SECRET


def config(folder, text, name="site.yaml"):
    (folder / name).write_text(text)
    return folder / name


def hook(receiver):
    return f"webhooks: {{log: {{url: '{receiver.url}', secret: {SECRET}}}}}\n"


def test_a_run_without_the_config_keeps_the_long_history(enrolled, footage, gallery, tmp_path):
    with_config = ("--config", config(tmp_path, "history: {days: 365}"))
    gaitstream("run", *with_config, footage / "first")
    history.record(gallery, [made.event(gallery, age=timedelta(days=100))])
    gaitstream("run", footage / "second")
    assert len(history.page(gallery).events) == 3


def test_which_settings_are_inherited(gallery, tmp_path):
    def start(*arguments, **options):
        settings = site.inherit(load_settings(*arguments, **options))
        site.record(gallery, settings)
        return settings.history.days, settings.recognition.method

    own = config(tmp_path, "history: {days: 365}\nredis: {password: hunter2}")
    other = config(tmp_path, "log: {level: info}", "other.yaml")
    assert start(own, {"recognition.method": "gabor-elm"}) == (365, "gabor-elm")
    assert "hunter2" not in str(made.contents(gallery))
    assert [start(), start(other), start(other), start(own)] == [(365, "combined")] * 4
    own.write_text("")
    assert start(own) == (30, "combined")


def test_a_second_run_is_a_client_and_takes_over(
    enrolled, footage, tmp_path, receiver, redis_url, bus
):
    text = f"redis: {{url: '{redis_url}'}}\nrecognition: {{wrong_name_rate: 0.0001}}\n"
    with_config = ("--config", config(tmp_path, text + hook(receiver)))
    camera = f"rtsp://127.0.0.1:{free_port()}/door"

    def deliverers():
        return [one["name"] for one in snapshot(bus)["workers"] if one["role"] == "deliver"]

    def finals():
        return [one["data"] for one in receiver.events if one["type"].endswith("ended")]

    with running("worker", "deliver", *with_config) as service:
        first, version = wait_for(deliverers), wait_for(lambda: published_version(bus))
        plain = gaitstream("run", "--json", "--method", "gabor-elm", footage / "first")
        assert "its settings count for recognition.method" in plain.stderr
        assert [one["model"] for one in ended(plain.stdout)] == [version]
        refusal = gaitstream("run", "--redis", f"{redis_url}/1", footage / "first", status=2)
        assert "has a running service" in refusal.stderr
        with running("run", *with_config, camera, footage / "second", stdout=subprocess.DEVNULL):
            wait_for(lambda: len(finals()) >= 2)
            assert deliverers() == first
            service.terminate()
            wait_for(lambda: set(deliverers()) - set(first))
    assert (len(finals()), published_version(bus)) == (2, version)


def test_another_sites_workers_are_refused(gallery, footage, tmp_path, receiver, redis_url, bus):
    made.enrolled(gallery, "Ann", 1)
    ensure_published(gallery, load_settings(), bus)
    emit(bus, made.event(gallery, people.id_of(gallery, "Ann")))
    shutil.copytree(footage / "home", tmp_path / "other")
    options = ("--redis", redis_url, "--config", config(tmp_path, hook(receiver)))
    for role in (["deliver"], ["ingest", footage / "first"]):
        env = {"GAITSTREAM_HOME": str(tmp_path / "other")}
        assert "another gallery" in gaitstream("worker", *role, *options, env=env, status=2).stderr
    assert (bus.redis.xinfo_groups(bus.keys.events), snapshot(bus)["queue"]["produced"]) == ([], 0)


def test_a_server_in_memory_is_not_remembered(gallery):
    ann = made.enrolled(gallery, "Ann", 1)
    with open_broker(load_settings(flags={"redis.url": "memory"}), live=True) as broker:
        as_a_child = load_settings(flags={"redis.url": broker.url})
        assert changes.rename(gallery, as_a_child, ann, "Anne") is None
    assert forget(gallery, load_settings(), ann) is None


def test_two_runs_of_files_with_no_redis_installed_take_turns(enrolled, footage):
    options = {"env": {"PATH": "/nowhere"}, "stdout": subprocess.PIPE, "text": True}
    with (
        running("run", "--json", footage / "first", **options) as one,
        running("run", "--json", footage / "second", **options) as two,
    ):
        assert [len(ended(run.stdout.read())) for run in (one, two)] == [1, 1]
        assert [run.wait() for run in (one, two)] == [0, 0]
