"""Each message has its gait energy image as a PNG, and recognition takes the clothing from it."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.bus.aside import replay
from gaitstream.bus.gei import encode_gei, with_gei
from gaitstream.bus.queue import Encoded
from gaitstream.gait.packing import FormatError
from tests.support.site import Site
from tests.support.traffic import finals_in, sighting_of, walk_of


def png(picture):
    return cv2.imencode(".png", picture)[1].tobytes()


def test_the_field_is_the_walks_gei_also_after_a_replay(any_bus):
    site = Site(any_bus)
    site.send("a")
    consumer = site.consumer()
    consumer.set_aside(consumer.take(site.model.version)[0], "a test")
    replay(site.bus)
    ((_, fields),) = site.redis.xrange(site.keys.cycles)
    picture = cv2.imdecode(np.frombuffer(fields[b"gei"], np.uint8), cv2.IMREAD_UNCHANGED)
    walk = sighting_of("a").walk
    assert picture / 255 == pytest.approx(np.mean([one.gei for one in walk.cycles], 0), abs=0.002)
    assert (with_gei(walk, fields[b"gei"]).gei == walk.gei).all()


@pytest.mark.parametrize(("hem", "kind"), [(30, 1), (39, 3), (52, 5)])
def test_the_clothing_type_comes_from_the_field(bus, hem, kind):
    site, picture = Site(bus), np.zeros((64, 64), np.uint8)
    picture[:hem, 20:44] = picture[hem:, 28:36] = 255
    site.producer.send(Encoded.of(sighting_of("a"))._replace(gei=png(picture)), wait=True)
    site.work()
    assert [final.clothing.type for final in finals_in(bus)] == [kind]


@given(st.integers(1, 300), st.sampled_from([(64, 65), (64, 64, 3), (200, 200)]))
def test_any_other_picture_is_refused(kept, shape):
    walk = walk_of(0)
    for bad in (encode_gei(walk)[:kept], png(np.zeros(shape, np.uint8))):
        with pytest.raises(FormatError):
            with_gei(walk, bad)
