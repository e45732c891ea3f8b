"""One layer of a network in 16-bit integers, which a CPU multiplies twice as fast as floats.

numba's own loops keep no sums in registers, so the innermost one is given as LLVM vector
operations. They name no instruction set: LLVM picks the best that the machine has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import NDArray

from gaitstream.vision.compiled import INTEGER, compiled

Fixed = NDArray[np.int16]
Places = NDArray[np.int32]

WEIGHT_BITS = 12
"""Binary places of a weight, which must then lie between -8 and 8."""
CELLS, LANES = 8, 8
"""A tile: this many cells by this many channels fit in the registers of AVX2."""

_PAIR, _SUMS = ir.IntType(32), ir.VectorType(ir.IntType(32), LANES)
_VALUES, _FACTORS = (ir.VectorType(ir.IntType(16), count) for count in (LANES, 2 * LANES))


def _emit_tile(context: Any, code: Any, signature: Any, arguments: Any) -> None:
    memory, factors, biases, sources, taps, targets = (
        context.make_array(kind)(context, code, array)
        for kind, array in zip(signature.args[:6], arguments, strict=False)
    )
    lane, skip, lowest = arguments[6:]

    def item(array: Any, index: Any) -> Any:
        return code.load(code.gep(array.data, [index]))

    def load(kind: Any, place: Any) -> Any:
        return code.load(place, typ=kind, align=2)

    def picked(vector: Any, lanes: Any) -> Any:
        return code.shuffle_vector(vector, vector, _SUMS(list(lanes)))

    def repeated(value: Any) -> Any:
        return picked(code.insert_element(_SUMS(None), value, _PAIR(0)), [0] * LANES)

    cells = [_PAIR(cell) for cell in range(CELLS)]
    starts = [code.gep(memory.data, [item(sources, cell)]) for cell in cells]
    sums = [cgutils.alloca_once(code, _SUMS) for _ in cells]  # type: ignore[no-untyped-call]
    for total in sums:
        code.store(load(_SUMS, biases.data), total)
    with cgutils.for_range(code, taps.nitems) as loop:
        tap, wide = item(taps, loop.index), ir.VectorType(_PAIR, 2 * LANES)
        row = code.gep(factors.data, [code.mul(loop.index, loop.index.type(2 * LANES))])
        weights = code.sext(load(_FACTORS, row), wide)
        for start, total in zip(starts, sums, strict=True):
            pair = code.bitcast(repeated(load(_PAIR, code.gep(start, [tap]))), _FACTORS)
            products = code.mul(code.sext(pair, wide), weights)
            even, odd = (picked(products, range(first, 2 * LANES, 2)) for first in (0, 1))
            code.store(code.add(code.load(total), code.add(even, odd)), total)
    ends = [code.gep(memory.data, [code.add(item(targets, cell), lane)]) for cell in cells]
    skipped = [code.sext(load(_VALUES, code.gep(end, [skip])), _SUMS) for end in ends]
    for end, total, earlier in zip(ends, sums, skipped, strict=True):
        value = code.add(code.ashr(code.load(total), _SUMS(WEIGHT_BITS)), earlier)
        for beyond, limit in (("<", repeated(lowest)), (">", _SUMS(2**15 - 1))):
            value = code.select(code.icmp_signed(beyond, value, limit), limit, value)
        code.store(code.trunc(value, _VALUES), code.bitcast(end, _VALUES.as_pointer()), align=2)


_intrinsic: Any = extending.intrinsic


@_intrinsic
def _tile(_, memory, factors, biases, sources, taps, targets, lane, skip, lowest):  # type: ignore[no-untyped-def]
    """Do as `apply_layer` for one row of `sources` and `targets`, and one block of channels."""
    kinds = memory, factors, biases, sources, taps, targets, types.int32, INTEGER, types.int32
    return types.void(*kinds), _emit_tile


_LIST, _TABLE = types.int32[::1], types.int32[:, ::1]


@compiled(
    (types.int16[::1], types.int16[:, ::1], _TABLE, _TABLE, _LIST, _TABLE, _LIST, INTEGER, INTEGER)
)
def apply_layer(
    memory: Fixed,
    factors: Fixed,
    biases: Places,
    sources: Places,
    taps: Places,
    targets: Places,
    lanes: Places,
    skip: int,
    lowest: int,
) -> None:
    """Write one layer's output into `memory`, in blocks of LANES channels.

    Args:
        memory: Every layer's output. Places are indices of it.
        factors: Shape (blocks, taps * LANES * 2): each channel's weights for each pair of inputs.
        biases: Shape (blocks, LANES).
        sources: Shape (tiles, CELLS): the place that each cell reads from.
        taps: How far from that place each pair of its inputs lies.
        targets: Shape (tiles, CELLS): the place that each cell writes to.
        lanes: How far from that place each block goes.
        skip: How far from each output the value lies that is added to it.
        lowest: Any lower output is raised to this.
    """
    for tile in range(len(sources)):
        cells, ends = sources[tile], targets[tile]
        for block in range(len(lanes)):
            _tile(
                memory, factors[block], biases[block], cells, taps, ends, lanes[block], skip, lowest
            )
