"""Scores CreativEval's recorded answers three ways: as published, without dropout, and ours.

The verdicts are the authors' throughout, so that only the similarity differs.
"""

import json
from collections import defaultdict

import recorded

from pytest_hwgen import scores, similarity
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.scores import intervals

MODELS = ("gpt-4", "gpt-3.5", "verigen-16b")
SAMPLES = 10


def published(data, model):
    """For each task and problem, each correct sample's design and similarity."""
    logs = json.loads((data / "creativeval" / "published_scores" / f"{model}.json").read_bytes())
    return {
        task: {
            name: [(v, v) for v in values]
            for name, values in logs[key]["similarities"].items()
            if values
        }
        for task, key in ((Task.GENERATE, "complete"), (Task.REWRITE, "rewrite"))
    }


def scored(scorer, answers, *, by_hash):
    found = {Task.GENERATE: defaultdict(list), Task.REWRITE: defaultdict(list)}
    for answer in answers:
        designs = answer.design(), recorded.reference(answer.problem)
        if all(isinstance(design, Design) for design in designs):
            try:
                own, reference = map(scorer.graph, designs)
            except similarity.NoGraph:
                continue
            value = scorer.compare(own, reference)
            found[answer.task][answer.problem.id].append((own.hash if by_hash else value, value))
    return found


def cells(found):
    def cell(task, formula):
        values = {
            name: formula(*zip(*samples, strict=True)) for name, samples in found[task].items()
        }
        score = intervals.estimate([values])
        return f"{score.value:.3f} ({score.low:.2f} to {score.high:.2f})"

    return [
        cell(Task.GENERATE, lambda designs, _: scores.fluency(designs, SAMPLES)),
        cell(Task.REWRITE, lambda _, values: scores.flexibility(values)),
        cell(Task.GENERATE, lambda _, values: scores.originality(values)),
        f"{len(found[Task.GENERATE])}, {len(found[Task.REWRITE])}",
        str(sum(len(samples) for task in found.values() for samples in task.values())),
    ]


def main():
    parser = recorded.arguments(__doc__)
    parser.add_argument("--weights", required=True, help="pretrained_DFG_IP_RTL/model.pth")
    arguments = parser.parse_args()
    answers = [a for a in recorded.creativeval(arguments.data, arguments.creativeval) if a.passed]
    theirs, ours = similarity.load(f"gnn4ip:{arguments.weights}"), similarity.load()
    print(
        "| Model | Similarity | Fluency | Flexibility | Originality | Problems | Answers scored |"
    )
    print("|---|---|---|---|---|---|---|")
    for model in MODELS:
        own = [answer for answer in answers if answer.model == model]
        for title, found in (
            ("as published", published(arguments.data, model)),
            ("GNN4IP, dropout off", scored(theirs, own, by_hash=False)),
            ("ours", scored(ours, own, by_hash=True)),
        ):
            print(f"| {model} | {title} | {' | '.join(cells(found))} of {len(own)} |")


if __name__ == "__main__":
    main()
