"""Holds our GNN4IP scorer against the original code's scores with dropout off."""

from collections import Counter

import recorded

from pytest_hwgen import similarity, verilog
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import InputError

TOLERANCE = 0.001


def main():
    parser = recorded.arguments(__doc__)
    parser.add_argument("--weights", required=True, help="pretrained_DFG_IP_RTL/model.pth")
    arguments = parser.parse_args()
    scorer = similarity.load(f"gnn4ip:{arguments.weights}")
    known = recorded.problems(f"creativeval:{arguments.creativeval}")

    illegal = set()

    def graph(source):
        try:
            return scorer.graph(verilog.read_design(source, "top_module"))
        except InputError:  # pyverilog reads it, so the original scored it
            illegal.add(source)
            return scorer.graph(Design("top_module", source, ()))

    def outcome(row, sources):
        try:
            value = scorer.compare(*map(graph, sources))
        except similarity.NoGraph as error:
            return f"{row['task_id']}: {error}"
        if abs(value - row["dropout_off"]) <= TOLERANCE:
            return "agrees"
        return f"{row['task_id']}: {value:.4f}, not {row['dropout_off']:.4f}"

    rows = recorded.rows(arguments.data / "creativeval" / "gnn4ip_scores.jsonl")
    pairs = [(row["design"], known[row["task_id"]].designs["baseline"]) for row in rows]
    outcomes = Counter(map(outcome, rows, pairs))
    refused = sum(not illegal.isdisjoint(pair) for pair in pairs)
    print(f"{refused} pairs hold illegal Verilog, and went to the scorer unchecked")
    agreeing = outcomes.pop("agrees", 0)
    print(f"{agreeing} of {len(rows)} agree to {TOLERANCE} ({agreeing / len(rows):.1%})")
    for reason, count in sorted(outcomes.items()):
        print(f"  {count} {reason}")


if __name__ == "__main__":
    main()
