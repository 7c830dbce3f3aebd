"""Every family's designs, checked against each other and turned into graphs."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HarnessError
from pytest_hwgen.similarity.graph import Graph
from pytest_hwgen.similarity.reading import in_yosys
from pytest_hwgen.simulation import icarus
from pytest_hwgen.system import process
from training.baseline import Histogram
from training.families.base import Family
from training.nets import CLOCK, RESET, port
from training.reading import read
from training.writing import write

STYLES = 5
_STEPS = 1024


@dataclass(frozen=True)
class Example:
    family: str
    size: int
    architecture: str
    graph: Graph
    cells: Histogram


class Pair(NamedTuple):
    a: Example
    b: Example

    @property
    def restyled(self) -> bool:
        return self.a.architecture == self.b.architecture

    @property
    def one_design(self) -> bool:
        return self.a.graph.same_design(self.b.graph)


def pairs(examples: Sequence[Example]) -> list[Pair]:
    """Every two designs of one function."""
    groups = itertools.groupby(examples, lambda example: (example.family, example.size))
    return [Pair(a, b) for _, group in groups for a, b in itertools.combinations(group, 2)]


def designs(family: Family, size: int, seed: int, styles: int = STYLES) -> list[tuple[str, Design]]:
    """Each architecture's name and design, in each style."""
    inputs = [port(f"x{index}", width) for index, width in enumerate(family.sizes[size])]
    chance = random.Random(f"{seed} {family.name} {size}")
    variants = itertools.product(family.build(*inputs).items(), range(styles))
    return [
        (name, write(output, [CLOCK, RESET, *inputs], f"design{index}", chance))
        for index, ((name, output), _) in enumerate(variants)
    ]


def examples(family: Family, seed: int) -> Iterator[Example]:
    for size in range(len(family.sizes)):
        written = designs(family, size, seed)
        check_equivalent(family.name, [design for _, design in written])
        for architecture, design in written:
            yield Example(family.name, size, architecture, *in_yosys(read, design, design.ports))


def check_equivalent(name: str, group: Sequence[Design]) -> None:
    """By simulation: of every input if there are few and no clock, and otherwise of random ones."""
    widths = [port.width for port in group[0].ports[2:-1]]
    bounds = itertools.pairwise(itertools.accumulate(widths, initial=0))
    pins = ", ".join(f"x[{high - 1}:{low}]" for low, high in bounds)
    bits, clocked = sum(widths), "posedge" in group[0].source
    exhaustive = not clocked and 1 << bits <= _STEPS
    # Sparse and dense words reach the corners that even chances don't.
    drawn = "step % 4 == 0 ? r & s : step % 4 == 1 ? r | s : r"
    copies = range(len(group))
    checks = [f'if ((y{i} == y0) !== 1) $fatal(1, "design {i}, step %0d", step);' for i in copies]
    bench = f"""
    module bench;
      reg clk = 0, rst = 1, varied = 0;
      reg [{bits - 1}:0] x, r, s;
      reg [{group[0].ports[-1].width - 1}:0] previous;
      wire [{group[0].ports[-1].width - 1}:0] {", ".join(f"y{i}" for i in copies)};
      {" ".join(f"{group[i].top} u{i}(clk, rst, {pins}, y{i});" for i in copies)}
      initial begin
        #1 x = 0; #1 clk = 1; #1 clk = 0;
        for (int step = 0; step < {1 << bits if exhaustive else _STEPS}; step++) begin
          r = {{$random, $random}}; s = {{$random, $random}};
          rst = step % 400 == 399;
          x = {"step" if exhaustive else drawn};
          #1 varied |= step > 0 && y0 !== previous;
          previous = y0;
          {" ".join(checks)}
          clk = 1; #1 clk = 0;
        end
        if (varied) $display("equivalent");
      end
    endmodule
    """
    with process.scratch() as folder:
        icarus.compile(folder, {"all.sv": "\n".join([bench, *(d.source for d in group)])}, "bench")
        output = icarus.simulate(folder, process.Limits(cpu_s=120)).output
    if "equivalent" not in output:
        raise HarnessError(f"The designs of {name} differ, or never change: {output.strip()}")
