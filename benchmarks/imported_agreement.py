"""Holds a run's verdicts against the ones recorded beside the same answers.

    python benchmarks/imported_agreement.py ANSWERS.jsonl KEY RUN [RUN...]

KEY names the recorded verdict in each row of ANSWERS: true, false, or null for none. More runs of
the same answers, as under other versions of Icarus, are compared with the first.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def samples(run):
    return {(row["task_id"], row["index"]): row for row in rows(run / "samples.jsonl")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("key")
    parser.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()

    recorded = defaultdict(list)
    for row in rows(arguments.answers):
        recorded[row["task_id"]].append(row[arguments.key])
    judged = samples(arguments.runs[0])
    pairs, differences = Counter(), Counter()
    for (problem, index), row in judged.items():
        theirs, ours = recorded[problem][index], row["passed_bench"]
        if theirs is not None:
            pairs[theirs, ours] += 1
            if theirs != ours:
                route = " via the netlist" * bool(row.get("via_netlist"))
                differences[problem, f"{row['status']}{route} {row['message'][:70]}"] += 1

    agreed, passes = pairs[True, True] + pairs[False, False], pairs[True, True] + pairs[True, False]
    print(f"{agreed} of {pairs.total()} verdicts agree ({agreed / pairs.total():.1%})")
    print(f"{pairs[True, True]} of {passes} recorded passes also pass here")
    for (problem, outcome), count in sorted(differences.items()):
        print(f"{count:5} {problem}: {outcome}")
    for run in arguments.runs[1:]:
        other = samples(run)
        moved = [key for key in judged if other.get(key, {}).get("status") != judged[key]["status"]]
        print(f"{run.name}: {len(moved)} of {len(judged)} statuses differ", *moved)


if __name__ == "__main__":
    main()
