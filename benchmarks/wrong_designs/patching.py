"""Patches wrong designs from their own failure messages, and checks that none gets through.

Each design starts out wrong for 64 inputs. A patch gives the expected outputs for the one input
that the last message shows, so the design is still wrong after 50. Exits with 1 if one passes.
"""

import argparse
import itertools
import re
import sys
from collections import Counter
from random import Random

from original import Original
from wrapper import carried, concatenation, flipped, output_bits, wrapped

from pytest_hwgen import Status, grade
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.suites import builtin

PROBLEMS = ("alu", "half_multiplier", "secded_decoder")  # Combinational, Clocked and Stream
FREE_BITS = 6


class Patched:
    """One output bit flips wherever all but `FREE_BITS` of the input bits have given values."""

    def __init__(self, original, rng):
        self.original, self.patches = original, {}
        data, values = original.data, original.values(rng)
        while True:
            free = [1 << bit for bit in rng.sample(range(data.width), FREE_BITS)]
            self._fixed = (1 << data.width) - 1 - sum(free)
            self._trigger = data.pack(next(values)) & self._fixed
            choices = itertools.product(*((0, bit) for bit in free))
            self.wrong = [self._trigger + sum(choice) for choice in choices]
            inputs = [self._values(word) for word in self.wrong]
            if all(map(original.builder.source.allows, inputs)):
                checked = min(step.checked for step in original.builder.steps(inputs))
                if bits := output_bits(original, checked):
                    self._port, self._bit = rng.choice(bits)
                    return

    def source(self):
        width, port = self.original.data.width, self._port
        hit = f"(w_due & {width}'h{self._fixed:x}) == {width}'h{self._trigger:x}"
        outputs = {port.name: flipped(port, self._bit, hit)}
        for word, expected in self.patches.items():
            for name in self.original.builder.data_outputs:
                if name in expected:
                    rest = outputs.get(name, f"w_right_{name}")
                    outputs[name] = f"w_due == {width}'h{word:x} ? {expected[name]} : {rest}"
        logic = carried(self.original, concatenation(self.original.data), width)
        return wrapped(self.original, logic, outputs)

    def patch(self, message):
        inputs, expected = re.search(r"for (.*?), expected (.*?), got", message).groups()
        shown = _assignments(inputs)
        word = self.original.data.pack({name: shown[name] for name in self.original.data.names})
        if word in self.patches or word not in self.wrong:
            sys.exit(f"The message shows an input for which the design is right: {message}")
        self.patches[word] = _assignments(expected)

    def still_wrong(self):
        """For how many inputs the design's netlist differs from the Python model."""
        original = self.original
        netlist = lower(original.checked(self.source()), undriven_is_free=True)
        runs = ([self._values(word)] * (original.latency + 1) for word in self.wrong)
        return sum(bool(original.failure(netlist, original.words(run))) for run in runs)

    def _values(self, word):
        return self.original.builder.source.bus_values(self.original.data, word)


def _assignments(text):
    pairs = re.findall(r"(\w+)=('h|)(-?[0-9a-f]+)", text)
    return {name: int(digits, 16 if base else 10) for name, base, digits in pairs}


def holds(problem, patches, rng):
    """Whether every version of the design failed."""
    design, finders = Patched(Original(problem, "baseline"), rng), Counter()
    while True:
        [result] = grade(problem, [design.source()], efficiency=False, cores=1)
        if result.status is not Status.MISMATCH:
            break
        finders["search" if result.passed_bench else "bench"] += 1
        if len(design.patches) == patches:
            break
        design.patch(result.message)
    print(
        f"{problem.id} ({type(problem.bench).__name__}, {design.original.data.width} input bits): "
        f"{result.status} after {len(design.patches)} patches, and still wrong for "
        f"{design.still_wrong()} of {len(design.wrong)} inputs. The search failed "
        f"{finders['search']} versions and the bench {finders['bench']}.",
        flush=True,
    )
    return result.status is Status.MISMATCH


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=PROBLEMS, help="problems without state")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patches", type=int, default=50, choices=range(2**FREE_BITS), metavar="N")
    arguments = parser.parse_args()
    held = [
        holds(builtin.find(name), arguments.patches, Random(arguments.seed))
        for name in arguments.problems
    ]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
