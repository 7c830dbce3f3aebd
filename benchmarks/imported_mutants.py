"""How many mutants of a suite's references its testbenches catch, and how many the search does.

    python benchmarks/imported_mutants.py rtllm:DIR [--each 20] [--only ID...]

A mutant that is proved to be a right answer is no fault, and is not counted. Every other survivor
counts as missed. Both kinds are printed, to be read against the prompt.
"""

import argparse
import re
from collections import Counter

from pytest_hwgen import judge, suites
from pytest_hwgen.certify.variants import mutants


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("--each", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    total = Counter()
    for name, problem in suites.by_id(arguments.suite).items():
        if name not in (arguments.only or [name]) or problem.fault():
            continue
        baseline = judge.own_design(problem, "baseline")
        clocks = [
            port.name for port in baseline.ports if re.search("(?i)clk(?!_[0-9d])", port.name)
        ]
        interface, source = problem.interface(problem.task()), problem.designs["baseline"]
        made = mutants(interface, source, baseline, arguments.each, arguments.seed, clocks)
        counts = Counter()
        for mutant, verdict in zip(
            made, judge.verdicts(problem, [mutant.design for mutant in made]), strict=True
        ):
            fate = "search" if verdict.passed_bench else "bench"
            if verdict.passed:
                fate = "right" if verdict.evidence == "proved" else "missed"
                print(f"  {fate}: line {mutant.line}: {mutant.text[:90]}")
            counts[fate] += 1
        print(name, dict(counts), flush=True)
        total += counts
    faults = total.total() - total["right"]
    caught = total["bench"] + total["search"]
    print(f"{total.total()} mutants, of which {total['right']} are proved right.")
    print(f"The testbenches catch {total['bench']} of {faults} ({total['bench'] / faults:.1%}).")
    print(f"With the search, {caught} ({caught / faults:.1%}).")


if __name__ == "__main__":
    main()
