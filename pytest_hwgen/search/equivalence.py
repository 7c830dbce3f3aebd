"""Proves that a design gives the golden model's outputs, without any stimulus."""

from pytest_hwgen.benches.bus import Bus
from pytest_hwgen.benches.wiring import RESET
from pytest_hwgen.netlist.aig import FALSE
from pytest_hwgen.search import proof
from pytest_hwgen.search.logic import Logic, Machine, ports
from pytest_hwgen.search.oracle import FORBIDDEN, free


def is_proved(answer: Machine, golden: Machine, inputs: Bus, outputs: Bus) -> bool:
    """Both are machines of a `Golden`, so a reset makes every register X before it acts.

    The answer's bits must be known and equal wherever the golden model's are not free. So the proof
    holds from every power-up state.
    """
    logic = Logic(inputs.width)
    got, expected = logic.run(answer, logic.inputs), logic.run(golden, logic.inputs)
    wrong = logic.any(
        *(
            logic.both(is_free ^ 1, logic.any(unknown, logic.differ([bit], [due])))
            for name in outputs.names
            for bit, unknown, due, is_free in zip(
                got[name], got[free(name)], expected[name], expected[free(name)], strict=True
            )
        )
    )
    excused = expected[FORBIDDEN][0]
    if reset := ports(inputs, logic.inputs).get(RESET, [FALSE])[0]:
        spoiled = logic.register()
        excused = logic.any(excused, spoiled)
        logic.drive([spoiled], [logic.both(excused, reset ^ 1)])
        excused = logic.any(excused, reset)
    return proof.holds(logic.finish({"wrong": [logic.both(wrong, excused ^ 1)]}), ["wrong"])
