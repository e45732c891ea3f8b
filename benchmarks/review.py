"""How much work a review takes, how fast its page comes, and what it does on real video.

The first two use generated walkers, which are no evidence of accuracy. The last needs KTH under
GAITSTREAM_DATA.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

from benchmarks.gallery import seconds
from gaitstream.enrolment.answers import answer
from gaitstream.enrolment.models import current_model
from gaitstream.enrolment.rejudging import rejudge
from gaitstream.gallery import history, review, silhouettes, suggestions
from gaitstream.gallery.store import Gallery
from gaitstream.settings.load import load_settings
from gaitstream.web.token import api_token, dashboard_address
from gaitstream.workers.verdicts import judge
from tests.support import day, made, timeline
from tests.support.command import running
from tests.support.needs import free_port, wait_for
from tests.web import rig

PEOPLE, WALKS_EACH = 5, 10
REPEATS = 11
GALLERIES = 24


def decisions(folder: Path, sites: int) -> None:
    print("| Site | Unknown walks | Offered at first | Answers, each about one walk |")
    print("| --- | --- | --- | --- |")
    settings = load_settings()
    for site in range(sites):
        cast = range(1 + PEOPLE * site, 1 + PEOPLE * (site + 1))
        (folder / f"site-{site}").mkdir()
        with Gallery(folder / f"site-{site}" / "gallery.sqlite3") as gallery:
            ids = day.enrol_all(gallery, settings, cast)
            truth = day.unknown_walks(gallery, settings, cast, WALKS_EACH)
            offered = review.review(gallery).waiting
            given = day.put_right(
                gallery, settings, {track: ids[who] for track, who in truth.items()}
            )
        print(f"| {site + 1} | {len(truth)} | {offered} | {given} |", flush=True)


def fill(gallery: Gallery, count: int) -> None:
    """Keep `count` unknown walks, and have the review ask about every one."""
    settings, cast = load_settings(), range(1, 1 + PEOPLE)
    day.enrol_all(gallery, settings, cast)
    shown = [day.walk(who, take) for who in cast for take in range(WALKS_EACH)]
    samples = judge(current_model(gallery, settings), [made.sighting(shown=one) for one in shown])
    with gallery.transaction():
        for number in range(count):
            which = number % len(shown)
            seen = made.sighting(age=timedelta(seconds=number), shown=shown[which])
            first = samples[which].data.candidates[0].person_id
            silhouettes.keep_recent(gallery, seen)
            history.record(gallery, [made.event(gallery, near=[first], seen=seen)])
    assert sum(suggestions.counts(gallery).values()) == count


def speed(folder: Path, count: int) -> dict[str, float]:
    os.environ["GAITSTREAM_HOME"] = str(folder / f"{count}-walks")
    settings = load_settings(flags={"api.port": free_port()})
    address = dashboard_address(settings)
    with Gallery.open() as gallery:
        fill(gallery, count)
        with (
            running("serve", "--port", settings.api.port, stderr=subprocess.DEVNULL),
            rig.client(address, api_token(settings)) as api,
        ):
            wait_for(lambda: rig.answers(address))
            page = lambda: api.get("/api/review").raise_for_status()  # noqa: E731
            took = {"`GET /api/review`": statistics.median(seconds(page) for _ in range(REPEATS))}
        group = review.review(gallery).groups[0]
        yes = (gallery, settings, [group.walks[0].track], "yes", group.person_id)
        took["One answer, until it returns"] = seconds(lambda: answer(*yes))
        began = time.process_time()
        rejudge(gallery, settings)
        return took | {"Judging the rest again, in CPU time": time.process_time() - began}


def on_kth(folder: Path, kth: Path, galleries: int) -> None:
    settings = load_settings()
    walks = timeline.read_walks(kth, settings)
    lives = (
        timeline.live_through(walks, settings, folder / f"kth-{n}", n) for n in range(galleries)
    )
    counts = sum(lives, Counter())
    print(
        "| Day | Named at first | Labelled | Named by evidence | Named in the end | Wrong names |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for key, name in timeline.DAYS.items():
        steps = ("named at first", "labelled", "named by evidence", "named")
        shares = " | ".join(f"{counts[key, step] / counts[key, 'theirs']:.0%}" for step in steps)
        print(f"| {name} | {shares} | {counts[key, 'wrong']} of {counts[key, 'walks']:,} |")


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, large = Path(name), 1000 if quick else 10_000
        os.environ["GAITSTREAM_HOME"] = str(folder / "home")
        decisions(folder, 1 if quick else 4)
        few, many = speed(folder, 100), speed(folder, large)
        print(f"\n| | 100 kept walks (ms) | {large:,} (ms) |\n| --- | --- | --- |")
        for label, few_s in few.items():
            print(f"| {label} | {1000 * few_s:,.1f} | {1000 * many[label]:,.1f} |", flush=True)
        if data := os.environ.get("GAITSTREAM_DATA"):
            print()
            on_kth(folder, Path(data, "kth"), 2 if quick else GALLERIES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
