"""Silhouettes from real video stay good enough to know people in other clothes and indoors."""

import json

from tests.support.command import gaitstream
from tests.support.needs import data_set

FLOORS = {"d3": 75, "d4": 55}
"""Rank-1 in percent. Trees rebuilt from slightly different stills move these by several points."""


def test_kth_enrolled_outdoors(tmp_path):
    split = ("--enroll", "d1-*", "--probe", "d[34]-*", "--galleries", 0)
    result = gaitstream("evaluate", data_set("kth"), *split, "--json", "--out", tmp_path)
    rows = {row["name"]: row for row in json.loads(result.stdout)["results"][0]["protocols"]}
    for name, floor in FLOORS.items():
        assert rows[name]["rank1"]["percent"] >= floor
        assert rows[name]["wrong_names"]["count"] == 0
