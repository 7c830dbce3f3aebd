"""Writes a library's logic cells in the formats that ABC reads."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from pytest_hwgen.synthesis.cells import Cell, LookupTable, typical_slew, unit_load


def genlib(cells: Sequence[Cell], driver: Cell) -> Iterator[str]:
    """A typical delay for each pin. From a Liberty file alone, the mapper takes them all as 1."""
    slew, load = typical_slew(driver), unit_load(driver)

    def delay(cell: Cell, pin: int) -> float:
        arcs = [arc for arc in cell.arcs if arc.pin == pin] or cell.arcs
        return fmean(arc.delay.at(slew, load) for arc in arcs)

    yield "GATE _const0_ 0 y=CONST0;\nGATE _const1_ 0 y=CONST1;\n"
    for cell in cells:
        # In the driver's area and delay, because the mapper counts in 32-bit fixed point.
        yield f"GATE {cell.name} {10 * cell.area / driver.area:.3f} y={_function(cell)};\n"
        for pin in range(len(cell.inputs)):
            time = delay(cell, pin) / delay(driver, 0)
            yield f"PIN p{pin} UNKNOWN 1 999 {time:.3f} 0 {time:.3f} 0\n"


def _function(cell: Cell) -> str:
    return cell.function.translate(str.maketrans("~&|", "!*+", "[] "))


def liberty(cells: Sequence[Cell]) -> Iterator[str]:
    """The cells in plain Liberty, so that ABC and our timer can't read a file differently."""
    yield 'library (cells) { time_unit : "1ns"; capacitive_load_unit (1, pf);'
    tables = (table for cell in cells for arc in cell.arcs for table in (arc.delay, arc.slew))
    for name, table in {_template(table): table for table in tables}.items():
        yield f"lu_table_template ({name}) {{ variable_1 : input_net_transition;"
        yield f"variable_2 : total_output_net_capacitance; {_indexes(table)} }}"
    for cell in cells:
        yield f'cell ("{cell.name}") {{ area : {cell.area};'
        for number, (rise, fall) in enumerate(cell.capacitances):
            yield f"pin (p{number}) {{ direction : input; capacitance : {(rise + fall) / 2};"
            yield f"rise_capacitance : {rise}; fall_capacitance : {fall}; }}"
        yield f'pin (y) {{ direction : output; function : "{_function(cell)}";'
        for number in range(len(cell.inputs)):
            yield from _timing(cell, number)
        yield "} }"
    yield "}"


def _timing(cell: Cell, pin: int) -> Iterator[str]:
    arcs = [arc for arc in cell.arcs if arc.pin == pin]
    senses = {"negative" if arc.pin_edge != arc.edge else "positive" for arc in arcs}
    sense = senses.pop() if len(senses) == 1 else "non"
    yield f'timing () {{ related_pin : "p{pin}"; timing_sense : {sense}_unate;'
    for edge, word in enumerate(("rise", "fall")):
        # ABC takes one table for each pin and edge.
        candidates = [arc for arc in arcs if arc.edge == edge] or cell.arcs
        slowest = max(candidates, key=lambda arc: sum(map(sum, arc.delay.values)))
        yield _table(f"cell_{word}", slowest.delay)
        yield _table(f"{word}_transition", slowest.slew)
    yield "}"


def _table(name: str, table: LookupTable) -> str:
    values = ", ".join(map(_quoted, table.values))
    return f"{name} ({_template(table)}) {{ {_indexes(table)} values ({values}); }}"


def _template(table: LookupTable) -> str:
    return f"grid_{len(table.rows)}_{len(table.columns)}"


def _indexes(table: LookupTable) -> str:
    return f"index_1 ({_quoted(table.rows)}); index_2 ({_quoted(table.columns)});"


def _quoted(numbers: Sequence[float]) -> str:
    return '"' + ", ".join(f"{number:.10f}" for number in numbers) + '"'
