"""What designs that compute nothing earn on each built-in problem, against its mutants.

    python benchmarks/rewards.py [PROBLEM ...]

The mutants are those of `hwgen check` that fail the bench.
"""

import statistics
import sys

from pytest_hwgen import Stream, grade, judge, load
from pytest_hwgen.certify import variants
from pytest_hwgen.certify.certificate import MUTANTS

HANDSHAKES = [
    {"in_ready": "1'b1", "out_valid": "1'b0"},
    {"in_ready": "out_ready", "out_valid": "in_valid"},
]


def empty_designs(problem, interface):
    """Outputs that are all 0, 1 or X, or at their commonest. A stream may pass its handshake."""
    outputs = [port.name for port in interface.ports if port.direction == "output"]
    script = problem.script
    commonest = {
        name: statistics.mode(script.outputs.field(step.expected, name) for step in script.steps)
        for name in script.outputs.names
    }
    constants = [dict.fromkeys(outputs, value) for value in ("'0", "'1", "'x")]
    constants.append({name: f"4096'h{commonest.get(name, 0):x}" for name in outputs})
    handshakes = [{}, *HANDSHAKES] if isinstance(problem.bench, Stream) else [{}]
    for values in constants:
        for handshake in handshakes:
            body = "".join(f"assign {name} = {v};" for name, v in (values | handshake).items())
            yield f"{interface.header} {body} endmodule"


def main():
    problems, rows = load(), []
    for name in sys.argv[1:] or problems:
        problem = problems[name]
        interface = problem.interface(problem.task())
        baseline = judge.own_design(problem, "baseline")
        mutants = variants.mutants(
            interface, problem.designs["baseline"], baseline, MUTANTS, 0, problem.clocks
        )
        empty = list(empty_designs(problem, interface))
        answers = [*empty, *(mutant.design.source for mutant in mutants)]
        results = grade(problem, answers, efficiency=False, depth="bench", cores=1)
        assert all(result.compiled for result in results[: len(empty)]), name
        best = max(result.reward for result in results[: len(empty)])
        wrong = [r.reward for r in results[len(empty) :] if r.compiled and not r.passed]
        rows.append((best, statistics.median(wrong), name))
        print(f"{name:24} empty designs at most {best:.3f}, median mutant {rows[-1][1]:.3f}")
    print(f"The best empty design earns {max(rows)[0]:.3f}, and a right one at least 1.")
    print(f"The median mutant earns {statistics.median(row[1] for row in rows):.3f} at the median.")
    print("It earns no more than an empty design on:", [n for best, of, n in rows if best >= of])


if __name__ == "__main__":
    main()
