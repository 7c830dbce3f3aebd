"""Counts the references and correct recorded answers that get a graph."""

from collections import Counter

import recorded

from pytest_hwgen import similarity, verilog
from pytest_hwgen.core.design import Design


def main():
    parser = recorded.arguments(__doc__)
    parser.add_argument("--verilogeval", required=True, help="dataset_code-complete-iccad2023")
    arguments = parser.parse_args()
    scorer = similarity.load()

    def outcome(name, design):
        if not isinstance(design, Design):
            return f"not accepted as Verilog: {name}: {design and design.message}"
        try:
            scorer.graph(design)
        except similarity.NoGraph as error:
            return f"no graph: {name}: {error}"
        return "graph"

    known = recorded.problems(f"verilogeval:{arguments.verilogeval}")
    answers = [
        *recorded.verilogeval(arguments.data, arguments.verilogeval),
        *recorded.creativeval(arguments.data, arguments.creativeval),
    ]
    for title, designs in (
        (
            "references",
            [(p.id, verilog.read_design(p.designs["baseline"])) for p in known.values()],
        ),
        ("correct answers", [(a.problem.id, a.design()) for a in answers if a.passed]),
    ):
        outcomes = Counter(outcome(*design) for design in designs)
        graphs = outcomes.pop("graph", 0)
        print(f"{title}: {graphs} of {len(designs)} ({graphs / len(designs):.2%})")
        for reason, count in sorted(outcomes.items()):
            print(f"  {count} {reason}")


if __name__ == "__main__":
    main()
