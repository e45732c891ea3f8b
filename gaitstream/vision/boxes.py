"""Arithmetic on boxes given as left, top, right, bottom."""

from collections.abc import Iterable

from gaitstream.vision.frame import Box


def width(box: Box) -> int:
    return box[2] - box[0]


def height(box: Box) -> int:
    return box[3] - box[1]


def area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def shared(a: Box, b: Box) -> int:
    """Return the area that two boxes have in common.

    >>> shared((0, 0, 4, 4), (2, 3, 9, 9)), shared((0, 0, 4, 4), (5, 5, 9, 9))
    (2, 0)
    """
    across = min(a[2], b[2]) - max(a[0], b[0])
    down = min(a[3], b[3]) - max(a[1], b[1])
    return across * down if across > 0 and down > 0 else 0


def overlap(a: Box, b: Box) -> float:
    """Return intersection over union."""
    common = shared(a, b)
    return common / (area(a) + area(b) - common) if common else 0.0


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def moved(box: Box, right: float, down: float) -> Box:
    x, y = round(right), round(down)
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def grown(box: Box, across: float, down: float) -> Box:
    x, y = round(across), round(down)
    return box[0] - x, box[1] - y, box[2] + x, box[3] + y
