"""Messages and models survive the trip, and no bytes can hurt their decoders."""

import json
import pickle
import tracemalloc
import zlib
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitstream.bus.messages import MAX_MESSAGE_BYTES, decode_sighting, encode_sighting
from gaitstream.bus.models import decode_model, encode_model
from gaitstream.events import parse_event
from gaitstream.gait.packing import FormatError, NewerFormatError, pack_walk, unpack_walk
from gaitstream.gait.walk import MAX_CYCLE_FRAMES, MAX_WALK_CYCLES, SIZE, Cycle, Walk
from gaitstream.workers.verdicts import judge
from tests.support.traffic import model_of, sighting_of, walk_of

HEADER_AT = 10
METHODS = ["combined", "golden-ratio", "gabor-elm"]
FINITE = st.floats(allow_nan=False, allow_infinity=False)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


def noise(frames, seed=0):
    return np.random.default_rng(seed).random((frames, SIZE, SIZE)) < 0.5


CYCLES = st.builds(Cycle, st.integers(1, MAX_CYCLE_FRAMES).map(noise), *[FINITE] * 4)
WALKS = st.builds(Walk, st.lists(CYCLES, min_size=1, max_size=MAX_WALK_CYCLES).map(tuple))


def split(payload):
    end = HEADER_AT + int.from_bytes(payload[HEADER_AT - 4 : HEADER_AT], "little")
    return json.loads(payload[HEADER_AT:end]), payload[end:]


def rebuilt(payload, header, body):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return payload[: HEADER_AT - 4] + len(text).to_bytes(4, "little") + text + body


def with_bytes_changed(draw, payload):
    changed = bytearray(payload)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, min(len(changed), 600)) | st.integers(0, len(changed)))
        changed[at : at + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(changed[: draw(st.none() | st.integers(0, len(changed)))])


def with_a_value_changed(draw, payload):
    """Keep the framing and the checksum right, so that the checks behind them are reached."""
    header, body = split(payload)
    holder = header
    while True:
        key = draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
        if not (holder[key] and isinstance(holder[key], dict | list) and draw(st.integers(0, 4))):
            break
        holder = holder[key]
    if draw(st.booleans()):
        holder[key] = draw(JSON)
    else:
        del holder[key]
    return rebuilt(payload, header, body)


DAMAGE = st.sampled_from([with_bytes_changed, with_a_value_changed])


@given(WALKS, st.text(max_size=40), st.none() | st.text(st.characters(), max_size=40))
def test_a_sighting_survives_the_trip(walk, camera, path):
    sent = replace(sighting_of("a", walk=walk), camera=camera, input=path)
    np.testing.assert_equal(asdict(decode_sighting(encode_sighting(sent))), asdict(sent))


def test_the_largest_sighting_is_within_the_limit():
    cycles = (Cycle(noise(MAX_CYCLE_FRAMES, n), 0, 1, 100, 1) for n in range(MAX_WALK_CYCLES))
    largest = replace(sighting_of("a", walk=Walk(tuple(cycles), "left")), input="\udcff" * 4096)
    assert decode_sighting(encode_sighting(largest)).input == largest.input


@pytest.mark.parametrize("method", METHODS)
def test_a_model_gives_the_same_verdicts_after_the_trip(method):
    model, walks = model_of(method=method), [walk_of(0), walk_of(7)]
    arrived = decode_model(encode_model(model))
    assert (arrived.version, arrived.names) == (model.version, model.names)
    for before, after in zip(*(m.recogniser.judge(walks) for m in (model, arrived)), strict=True):
        assert (after.person_id, after.reason) == (before.person_id, before.reason)
        assert after.score == pytest.approx(before.score, abs=1e-5)


@settings(max_examples=1000)
@given(DAMAGE, st.data())
def test_a_damaged_message_is_refused_or_can_be_judged(damage, data):
    payload = damage(data.draw, encode_sighting(sighting_of("a")))
    with suppress(FormatError):
        [event] = judge(model_of(), [decode_sighting(payload)])
        assert event is None or parse_event(event.model_dump_json()) == event


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=150)
@given(DAMAGE, st.data())
def test_a_damaged_model_is_refused_or_can_judge(method, damage, data):
    payload = damage(data.draw, encode_model(model_of(method=method)))
    with suppress(FormatError):
        [event] = judge(decode_model(payload), [sighting_of("a")])
        assert event.model_dump_json()


def greedy_payloads():
    message, model = encode_sighting(sighting_of("a")), encode_model(model_of())
    header, walk = split(message)
    deflated_at = walk.index(b"\x78\x01")
    yield (
        decode_sighting,
        rebuilt(message, header, walk[:deflated_at] + zlib.compress(bytes(50 << 20))),
    )
    yield decode_sighting, rebuilt(message, b"[" * 30_000, walk)
    yield decode_sighting, message[:6] + b"\xff\xff\xff\xff" + message[HEADER_AT:]
    yield decode_sighting, message + bytes(MAX_MESSAGE_BYTES)
    yield decode_sighting, pickle.dumps(sighting_of("a"))
    header = split(model)[0] | {"crc32": zlib.crc32(b"")}
    for array in ({"dtype": "<f8", "shape": [10**6, 10**6]}, {"dtype": "|O", "shape": [0]}):
        yield decode_model, rebuilt(model, header | {"arrays": {"x": array}}, b"")


def test_no_payload_makes_a_decoder_allocate_what_it_claims():
    for decode, payload in greedy_payloads():
        tracemalloc.start()
        try:
            with pytest.raises(FormatError):
                decode(payload)
            assert tracemalloc.get_traced_memory()[1] < 2_000_000
        finally:
            tracemalloc.stop()


def test_a_newer_format_is_told_apart_from_damage():
    for decode, payload in [
        (unpack_walk, pack_walk(walk_of(0))),
        (decode_sighting, encode_sighting(sighting_of("a"))),
        (decode_model, encode_model(model_of())),
    ]:
        with pytest.raises(NewerFormatError, match="upgrade"):
            decode(payload[:4] + bytes([payload[4] + 1]) + payload[5:])


def test_a_recogniser_that_only_another_release_can_load_is_not_called_damaged():
    model = encode_model(model_of())
    header, arrays = split(model)
    with pytest.raises(NewerFormatError, match=r"release 9\.0 fitted it"):
        decode_model(rebuilt(model, header | {"release": "9.0", "meta": {}}, arrays))
    assert decode_model(rebuilt(model, header | {"release": "9.0"}, arrays)).names


def test_a_key_that_a_later_release_adds_is_ignored():
    message = encode_sighting(sighting_of("a"))
    header, walk = split(message)
    assert decode_sighting(rebuilt(message, header | {"later": 1}, walk)).track == "a"
