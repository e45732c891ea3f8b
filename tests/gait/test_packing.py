from dataclasses import asdict

import numpy as np

from gaitstream.gait.packing import pack_walk, unpack_walk
from gaitstream.gait.walk import Cycle, Walk

FORMAT_1 = bytes.fromhex(
    "4753574b010072696768740000000103000000000000e03f000000000000f43f0000000000005e400000000000"
    "00e83f78016360a018301f8018314a0fcd70a034018cc6fbd08c7758bc8dc6ffd08e3f583c9245030006887ff9"
)
"""Three frames of a post, as the first release packed them."""
POST = np.zeros((3, 64, 64), bool)
POST[:, 8:, 30:34] = True


def test_format_1_opens_whole():
    expected = Walk((Cycle(POST, 0.5, 1.25, 120.0, 0.75),), "right")
    np.testing.assert_equal(asdict(unpack_walk(FORMAT_1)), asdict(expected))


def test_each_cycle_keeps_what_was_hidden():
    hidden = np.zeros((64, 64), bool)
    hidden[48:, :20] = True
    walk = Walk((Cycle(POST, 0, 1, 99, 1), Cycle(POST[:2], 1, 1, 99, 1, hidden)), "left")
    np.testing.assert_equal(asdict(unpack_walk(pack_walk(walk))), asdict(walk))
