"""An AND gate in many lanes at once, for the search's compiled inner loop."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic


def _and_gate(_: Any, values: Any, shape: Any, node: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> None:
        vector = ir.VectorType(ir.IntType(64), len(shape))
        data = context.make_array(values)(context, builder, arguments[0]).data
        first = builder.bitcast(data, vector.as_pointer())
        high = builder.add(arguments[2], arguments[2])
        places = [*arguments[3:], high, builder.add(high, high.type(1))]
        x, y, plain, inverted = (builder.gep(first, [place]) for place in places)
        result = builder.and_(builder.load(x, align=8), builder.load(y, align=8))
        builder.store(result, plain, align=8)
        builder.store(builder.not_(result), inverted, align=8)

    return numba.void(values, shape, numba.intp, numba.intp, numba.intp), emit


and_gate: Callable[..., None] = intrinsic(_and_gate)
"""`(values, shape, node, a, b)` sets both literals of a node from the literals `a` and `b`.

Each literal has `len(shape)` words in `values`. They take one vector instruction, which numba
would not choose for so short a loop.
"""
