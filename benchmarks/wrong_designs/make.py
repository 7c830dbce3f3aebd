"""Writes fresh wrong designs that the bench alone passes, as JSON Lines for `catch.py`.

A design is kept only if the real bench passes it, and it differs from the Python model on allowed
inputs that its original passes. Those inputs are known by construction or come from a miter, never
from the search.
"""

import argparse
import itertools
import json
from collections import Counter
from pathlib import Path
from random import Random

import narrow
import one_input
import pruned
from original import Original

from pytest_hwgen import judge
from pytest_hwgen.core.design import Design
from pytest_hwgen.netlist.lowering import lower
from pytest_hwgen.suites import builtin

KINDS = {"pruned": pruned, "one_input": one_input, "narrow": narrow}


def wrong_designs(original, kinds, rng):
    """Yields the kind, candidate and failure of the first that qualifies in each group."""
    groups = [(kind, group) for kind in kinds for group in KINDS[kind].candidates(original, rng)]
    designs = {c: original.checked(c.source) for _, group in groups for c in group}
    legal = [design for design in designs.values() if isinstance(design, Design)]
    judged = judge.judge(original.problem, legal, checking=judge.BENCH_ONLY)
    for kind, group in groups:
        for candidate in group:
            design = designs[candidate]
            if design in judged and judged[design].verdict.passed_bench:
                netlist = lower(design, undriven_is_free=True)
                if failure := original.failure(netlist, candidate.witness()):
                    yield kind, candidate, failure
                    break


def rows(problems, seed, count, kinds):
    rng, made, sources = Random(seed), Counter(), set()
    shares = Counter(itertools.islice(itertools.cycle(kinds), count))
    order = rng.sample(problems, len(problems))
    # The few problems with a protocol come first, so that every seed has them.
    order.sort(key=lambda problem: not hasattr(problem.bench.model, "allows"))
    for problem in itertools.cycle(order):
        if not (wanted := list(shares - made)):
            return
        others = [name for name in problem.designs if name != "baseline"]
        name = rng.choice(others) if others and rng.random() < 0.5 else "baseline"
        for kind, candidate, failure in wrong_designs(Original(problem, name), wanted, rng):
            if made[kind] < shares[kind] and candidate.source not in sources:
                made[kind] += 1
                sources.add(candidate.source)
                yield {
                    "name": f"{problem.id}__{kind}_{candidate.variant}_{name}_{made.total()}",
                    "task_id": problem.id,
                    "kind": kind,
                    "variant": candidate.variant,
                    "completion": candidate.source,
                    "why": f"{candidate.why}. Against the model, {failure}",
                }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    arguments = parser.parse_args()
    with arguments.file.open("w") as file:
        for row in rows(builtin.problems(), arguments.seed, arguments.count, arguments.kinds):
            print(json.dumps(row), file=file, flush=True)
            print(row["name"], flush=True)


if __name__ == "__main__":
    main()
