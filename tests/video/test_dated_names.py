"""The time of filming in names."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.video.dated_names import dated_name
from tests.support.zones import local_zone

PAGE = (Path(__file__).parents[2] / "docs/recordings.md").read_text()
DOCUMENTED = re.findall(r"\| `([^`]+)` \| (UTC|Local) \|", PAGE)
OTHERS = [
    ("192.168.1.64_01_20261201081500383_MOTION_DETECTION.mp4", "Local"),
    ("NVR_ch1_main_20261201081500_20261201090000.dav", "Local"),
    ("Mp4Record/2026-12-01/RecM02_DST20261201_081500_081530_0_7428808_1A468F9.mp4", "Local"),
    ("2026/12/01/Front Door_01_20261201081500.mp4", "Local"),
    ("2026/12/01/081500.mp4", "Local"),
    ("backup-2027-01-03/2026-12-01/08-15-00.mkv", "Local"),
    ("front_20261201_081500-20261201_091500_a1b2c3.mp4", "Local"),
    ("WhatsApp Video 2026-12-01 at 8.15.00 AM.mp4", "Local"),
    ("front@20261201091500+0100.mp4", "UTC"),
    ("front-1796112900.000000-a1b2c3.mp4", "UTC"),
]


@pytest.mark.parametrize(("name", "zone"), DOCUMENTED + OTHERS)
def test_a_recorders_name_gives_its_time(name, zone):
    with local_zone("America/New_York"):
        start = dated_name(Path("/srv", name)).start
    assert start == datetime(2026, 12, 1, 8 if zone == "UTC" else 13, 15, tzinfo=UTC)
    assert len(DOCUMENTED) == 8


@pytest.mark.parametrize(
    "name",
    [
        "IMG_2031.MOV",
        "hiv00012.mp4",
        "00000000123000000.mp4",
        "VID-20261201-WA0003.mp4",
        "20261301_081500.mp4",
        "2026-12-01/000123.mp4",
        "2026-12-01/walk.mp4",
        "serial-920261201081500.mp4",
    ],
)
def test_other_digits_are_no_time(name):
    assert dated_name(Path("/srv", name)) is None


@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(["%Y%m%d_%H%M%S", "%Y-%m-%d %H.%M.%S", "%Y-%m-%d at %I.%M.%S %p"]),
)
def test_any_time_reads_back(moment, form):
    with local_zone("UTC"):
        start = dated_name(Path(f"/srv/cam2_{moment:{form}}.mp4")).start
    assert start == moment.replace(microsecond=0, tzinfo=UTC)
