"""Generates the designs, trains, calibrates zero, saves the weights and prints the model card."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

try:
    import safetensors.torch
    import torch
    import torch_geometric  # noqa: F401
except ModuleNotFoundError as error:
    raise SystemExit(f"Training needs {error.name}. Run `pip install -e '.[train]'`.") from None

from pytest_hwgen.similarity.scorer import WEIGHTS, DefaultScorer
from pytest_hwgen.system import process
from training import baseline, corpus, fitting, scoring
from training.corpus import Example, Pair
from training.families import TRAINING
from training.families.base import Family
from training.sealed import SEALED


def train(examples: Sequence[Example], seed: int, out: Path) -> None:
    torch.set_num_threads(1)  # sums, and so weights, depend on the number of threads
    encoder, zero = fitting.fit(examples, seed)
    out.write_bytes(safetensors.torch.save(encoder.state_dict(), {"zero": str(zero)}))


def _examples(name: str, families: Sequence[Family], seed: int) -> list[Example]:
    with ThreadPoolExecutor(process.usable_cores()) as threads:
        groups = threads.map(lambda family: list(corpus.examples(family, seed)), families)
        found = [example for group in groups for example in group]
    architectures = {(example.family, example.architecture) for example in found}
    print(
        f"{name}: {len(families)} families, {len(architectures)} architectures, "
        f"{len(found)} designs"
    )
    return found


def _by_histogram(among: Sequence[Pair]) -> scoring.Scored:
    return [
        (1.0 if p.one_design else baseline.similarity(p.a.cells, p.b.cells), p.restyled)
        for p in among
    ]


def _report(every: Sequence[Pair], scorer: DefaultScorer, baseline_zero: float) -> None:
    merged = sum(pair.one_design and not pair.restyled for pair in every)
    print(f"  {merged} alternatives have one hash, and so score 1")
    unlike = [pair for pair in every if not (pair.restyled and pair.one_design)]
    for title, among in (("all pairs", every), ("without restyled pairs of one hash", unlike)):
        restyled = sum(pair.restyled for pair in among)
        ours = [(scorer.compare(pair.a.graph, pair.b.graph), pair.restyled) for pair in among]
        print(f"  {title}: {restyled} restyled, {len(among) - restyled} alternatives")
        print(f"    {scorer.name}: {scoring.quality(ours)}")
        print(f"    histogram: {scoring.quality(_by_histogram(among), baseline_zero)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the package's weights")
    parser.add_argument("--evaluate", action="store_true", help="only test the weights in --out")
    arguments = parser.parse_args()

    taught = _examples("training", TRAINING, arguments.seed)
    if not arguments.evaluate:
        train(taught, arguments.seed, arguments.out)
    baseline_zero = scoring.best_zero(_by_histogram(corpus.pairs(taught)))
    every = corpus.pairs(_examples("sealed", SEALED, arguments.seed))
    _report(every, DefaultScorer(arguments.out), baseline_zero)


if __name__ == "__main__":
    main()
