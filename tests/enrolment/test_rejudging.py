"""Later evidence names earlier walks."""

from collections import Counter
from types import SimpleNamespace

from gaitstream.enrolment import rejudging
from gaitstream.enrolment.answers import answer
from gaitstream.enrolment.models import current_model
from gaitstream.gallery import cameras, history, people, silhouettes
from gaitstream.recognition.second_look import look_again
from tests.support import day, made, timeline
from tests.support.real_walks import kth_corpus


def test_a_day_of_fifty_unknown_generated_walks_takes_at_most_ten_answers(gallery, settings):
    ids = day.enrol_all(gallery, settings, range(1, 6))
    truth = day.unknown_walks(gallery, settings, range(1, 6), 10)
    assert len(truth) == 50
    assert day.put_right(gallery, settings, {track: ids[who] for track, who in truth.items()}) <= 10


def test_only_the_walks_that_a_change_bears_on_are_judged_again(gallery, settings, monkeypatch):
    ann, tracks = made.enrolled(gallery, "Ann", 1), {}
    for camera in ("hall", "gate", "gate"):
        silhouettes.keep_recent(gallery, seen := made.sighting(camera=camera))
        history.record(gallery, [made.event(gallery, seen=seen)])
        tracks[camera] = seen.track
    judged = []

    def counted(recogniser, walks, *rest):
        judged.extend(walks)
        return look_again(recogniser, walks, *rest)

    def judged_after(change, *arguments):
        judged.clear()
        change(gallery, *arguments)
        rejudging.rejudge(gallery, settings)
        return len(judged)

    monkeypatch.setattr(rejudging, "look_again", counted)
    assert judged_after(made.enrolled, "Bo", 2) == 3
    assert judged_after(people.rename, ann, "Anne") == 0
    assert judged_after(answer, settings, [tracks["gate"]], "no", "Bo") == 2
    assert judged_after(cameras.store, "hall", "left", SimpleNamespace(to_bytes=bytes)) == 1


def test_a_no_about_one_walk_keeps_its_set_from_speaking_for_that_person(gallery, settings):
    ids = day.enrol_all(gallery, settings, range(1, 6))
    recogniser = current_model(gallery, settings).recogniser
    walks = [day.walk(who, take) for who in ids for take in range(3)]

    def reaches(refused):
        return {look.reach for look in look_again(recogniser, walks, [refused] * len(walks))}

    assert (reaches(()), reaches(ids.values())) == ({1, 3}, {1})


def test_on_kth_a_label_names_more_walks_and_few_wrongly(settings, tmp_path):
    days = ["d4"]
    walks = timeline.longest_walks(kth_corpus())
    lives = (
        timeline.live_through(walks, settings, tmp_path / str(n), n, days=days) for n in range(4)
    )
    counts = sum(lives, Counter())
    assert counts["d4", "named by evidence"] >= 0.12 * counts["d4", "theirs"]
    assert counts["d4", "wrong"] <= 0.01 * counts["d4", "walks"]
