"""Turns a comparison of runs into the tables and notes that every output format shows."""

from collections.abc import Iterator, Sequence

from pytest_hwgen.reports.blocks import Element, Note, Table, TableCell
from pytest_hwgen.reports.comparison import Change, Comparison, Difference, Pair
from pytest_hwgen.reports.series import count
from pytest_hwgen.reports.summary import first, headline, outwards, score_cell, score_row
from pytest_hwgen.store.plans import some

_VERDICTS = {
    "better": TableCell("better", tone="good"),
    "worse": TableCell("worse", tone="bad"),
    "noise": TableCell("noise", tone="quiet"),
}


def blocks(comparison: Comparison, limit: int) -> Iterator[Element]:
    yield from notices(comparison)
    yield leaderboard(comparison)
    yield from spending(comparison)
    yield from breakdowns(comparison)
    for pair in comparison.pairs:
        yield differences(pair)
        yield from findings(pair)
        yield from changes(pair, limit)


def notices(comparison: Comparison) -> list[Note]:
    return [Note(text, tone="warning") for text in comparison.notices]


def leaderboard(comparison: Comparison) -> Table:
    names, shared = headline(list(comparison.leaderboard[0].scores)), comparison.problems
    rows = [
        [TableCell(standing.run), *(score_cell(standing.scores[n], stated=shared) for n in names)]
        for standing in comparison.leaderboard
    ]
    caption = f"by {names[0]}, on {count(shared, 'shared problem')}"
    return Table("Leaderboard", ["run", *names], rows, caption)


def breakdowns(comparison: Comparison) -> Iterator[Table]:
    """The score that ranks the runs, by difficulty, topic and category."""
    runs = comparison.leaderboard
    name, header = headline(list(runs[0].scores))[0], [standing.run for standing in runs]
    for kind, labels in runs[0].breakdown.items():
        rows = [
            score_row(label, {run.run: run.breakdown[kind][label][name] for run in runs}, header)
            for label, scores in labels.items()
            if name in scores
        ]
        if rows:
            yield Table(f"By {kind}", [kind, "problems", *header], rows, name)


def spending(comparison: Comparison) -> Iterator[Table]:
    """A table of tokens and cost, if any run has them."""
    runs = comparison.leaderboard
    columns = {
        f"{kind} tokens": [f"{run.tokens[kind]:,}" if kind in run.tokens else "" for run in runs]
        for kind in dict.fromkeys(kind for run in runs for kind in run.tokens)
    }
    if any(run.cost for run in runs):
        columns["cost"] = [run.cost.text(run.samples) if run.cost else "" for run in runs]
    if columns:
        rows = [
            [TableCell(text or "n/a") for text in (run.run, f"{run.samples:,}", *figures)]
            for run, *figures in zip(runs, *columns.values(), strict=True)
        ]
        yield Table("Usage", ["run", "samples", *columns], rows, "on the shared problems")


def differences(pair: Pair) -> Table:
    header = ["score", "problems", "before", "after", "difference", "verdict"]
    rows = [_row(difference) for difference in pair.differences]
    return Table(f"{pair.run} against {pair.against}", header, rows)


def findings(pair: Pair) -> Iterator[Note]:
    better, worse = (
        [difference.score for difference in pair.differences if difference.verdict == verdict]
        for verdict in ("better", "worse")
    )
    if worse:
        yield Note(f"{pair.run} is worse, beyond the noise, on {some(worse, 6)}.", tone="bad")
    if better:
        yield Note(f"{pair.run} is better, beyond the noise, on {some(better, 6)}.", tone="good")
    if not pair.differences:
        yield Note("No problem has this score in both runs.", tone="warning")
    elif not better and not worse:
        yield Note(
            "Every difference is within the noise: these problems can't tell the runs apart."
        )
    yield from (Note(text, tone="warning") for text in pair.caveats)
    yield Note(
        "Each difference is over the problems for which both runs have the score. The intervals "
        "are wide enough to hold all at once, 95 times in 100.",
        tone="quiet",
    )


def changes(pair: Pair, limit: int) -> Iterator[Note]:
    for text, items in won_and_lost(pair):
        lines = [f"{c.task_id}[{c.task}]: {c.correct} of {c.samples} correct" for c in items]
        yield Note(text, first(lines, limit, "with --json"))


def won_and_lost(pair: Pair) -> Iterator[tuple[str, Sequence[Change]]]:
    for word, solver, items in (("Won", pair.run, pair.won), ("Lost", pair.against, pair.lost)):
        if items:
            yield f"{word}: {count(len(items), 'item')} that only {solver} solved.", items


def _row(difference: Difference) -> list[TableCell]:
    low, high = outwards(difference.low, difference.high)
    return [
        TableCell(difference.score),
        TableCell(str(difference.problems), tone="quiet"),
        TableCell(f"{difference.before:.3f}"),
        TableCell(f"{difference.after:.3f}"),
        TableCell(f"{difference.value:+.3f}", f"{low:+.2f} to {high:+.2f}"),
        _VERDICTS[difference.verdict],
    ]
