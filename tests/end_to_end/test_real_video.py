"""Real people in real video, through a real Redis."""

import pytest

from tests.support.command import ended, gaitstream
from tests.support.needs import data_set


def verdicts(stdout):
    facts = ("input", "start_s", "person", "score", "candidates")
    return sorted(([walk[fact] for fact in facts] for walk in ended(stdout)), key=lambda v: v[:2])


@pytest.mark.long
def test_kth_through_the_pool_and_through_identify(tmp_path, redis_url):
    kth = data_set("kth")
    for clip in kth.glob("*0[1-6]/d1-[12].mp4"):
        (tmp_path / clip.parent.name).mkdir(exist_ok=True)
        (tmp_path / clip.parent.name / clip.name).symlink_to(clip)
    gaitstream("enroll", "--from", tmp_path)
    probes = {str(clip): clip.parent.name for clip in sorted(kth.glob("*0[1-6]/d1-[34].mp4"))}

    pool = gaitstream("run", "--json", "--workers", 2, "--redis", redis_url, *probes).stdout

    walks = ended(pool)
    right = {w["input"] for w in walks if w["candidates"][0]["person"] == probes[w["input"]]}
    assert len(right) >= len(probes) * 22 / 24 > 0
    assert all(walk["person"] in (None, probes[walk["input"]]) for walk in walks)
    assert verdicts(gaitstream("identify", "--json", *probes).stdout) == verdicts(pool)
