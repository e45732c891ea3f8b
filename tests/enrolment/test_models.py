import pytest

from gaitstream.bus.models import fetch_model, published_version
from gaitstream.enrolment import changes, models
from gaitstream.enrolment.erasure import housekeep
from gaitstream.errors import SetupError
from gaitstream.gallery import people, walks
from gaitstream.recognition import fitting
from gaitstream.settings.load import load_settings
from tests.support import traffic
from tests.support.made import enrolled, walk


@pytest.fixture
def fits(monkeypatch):
    """How many walks each fit so far was given."""
    sizes, fit = [], fitting.fit_sorted

    def counted(sorting, *rest):
        sizes.append(len(sorting.walks))
        return fit(sorting, *rest)

    for module in (fitting, changes):
        monkeypatch.setattr(module, "fit_sorted", counted)
    return sizes


def test_an_empty_gallery_has_a_model(gallery, settings):
    (verdict,) = models.current_model(gallery, settings).recogniser.judge([walk(1)])
    assert verdict.reason == "nobody_enrolled"


def test_only_other_walks_or_settings_cause_a_fit(gallery, settings, fits):
    ann = enrolled(gallery, "Ann", 1, takes=3)
    first = models.current_model(gallery, settings)
    people.rename(gallery, ann, "Anne")
    renamed = models.current_model(gallery, settings)
    assert (fits, renamed.names) == ([3], {ann: "Anne"})
    walks.remove(gallery, 1)
    fewer = models.current_model(gallery, settings)
    strict = load_settings(flags={"recognition.wrong_name_rate": 0.001})
    stricter = models.current_model(gallery, strict)
    assert fits == [3, 2, 2]
    assert len({model.version for model in (first, renamed, fewer, stricter)}) == 4


@pytest.mark.parametrize("kept", [0, 40, -10])
def test_a_damaged_cache_is_fitted_again_to_the_same_verdicts(gallery, settings, fits, kept):
    enrolled(gallery, "Ann", 1)
    enrolled(gallery, "Bob", 2)
    before = models.current_model(gallery, settings).recogniser.judge([walk(1, 3)])
    gallery.model_path.write_bytes(gallery.model_path.read_bytes()[:kept])
    assert models.current_model(gallery, settings).recogniser.judge([walk(1, 3)]) == before
    assert fits == [2, 4, 4]


def test_the_model_returns_to_an_emptied_redis_with_no_fit(gallery, with_redis, bus, fits):
    enrolled(gallery, "Ann", 1, settings=with_redis)
    version = published_version(bus)
    bus.redis.flushall()
    models.ensure_published(gallery, with_redis, bus)
    assert (fetch_model(bus).version, fits) == (version, [2])


def test_a_rename_and_a_removed_walk_reach_the_workers(gallery, with_redis, bus):
    ann = enrolled(gallery, "Ann", 1)
    bob = enrolled(gallery, "Bob", 2, takes=1)
    changes.rename(gallery, with_redis, ann, "Anne")
    assert fetch_model(bus).names[ann] == "Anne"
    changes.remove_walk(gallery, with_redis, walks.walks_of(gallery, bob)[0].id)
    (verdict,) = fetch_model(bus).recogniser.judge([walk(2)])
    assert [candidate.person_id for candidate in verdict.candidates] == [ann]
    assert bob in {advice.person_id for advice in changes.advice_for(gallery)}


def test_a_command_without_the_config_leaves_the_services_threshold_alone(gallery, with_redis, bus):
    strict = load_settings(flags={"recognition.wrong_name_rate": 0.001})
    ann = enrolled(gallery, "Ann", 1, settings=strict)
    housekeep(gallery, strict, bus)
    traffic.beat(bus, "worker", "one", {"role": "deliver"})
    version = published_version(bus)
    assert "other recognition settings" in changes.rename(gallery, with_redis, ann, "Anne")
    assert published_version(bus) == version
    traffic.leave(bus, "worker", "one")
    assert changes.rename(gallery, with_redis, ann, "Annie") is None
    assert fetch_model(bus).names == {ann: "Annie"}


def test_an_old_copy_of_the_gallery_cannot_replace_the_model(gallery, with_redis, bus):
    enrolled(gallery, "Ann", 1)
    version = published_version(bus)
    gallery.db.execute("UPDATE gallery SET generation = 0")
    with pytest.raises(SetupError, match="old copy"):
        models.ensure_published(gallery, with_redis, bus)
    assert published_version(bus) == version
