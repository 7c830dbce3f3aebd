"""Reports as one HTML file that works offline."""

import base64
import hashlib
import json
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from pytest_hwgen.reports import standings, summary
from pytest_hwgen.reports.blocks import plain
from pytest_hwgen.reports.comparison import Comparison
from pytest_hwgen.reports.page import data
from pytest_hwgen.reports.report import Report
from pytest_hwgen.store.records import Run

_FILES = Path(__file__).parent


def of_run(run: Run, report: Report, in_run_folder: bool) -> Iterator[str]:
    """In pieces, since the page holds every reply of the run."""
    return _render(
        "run.html",
        ["charts.js", "answers.js", "run.js", "problem.js"],
        title=report.title,
        report=report,
        settings={**report.settings, **dict.fromkeys(report.refused, "the server's default")},
        extent=summary.extent(report),
        asking=summary.asking(report.settings),
        by_turn=summary.BY_TURN,
        bench_alone=summary.BENCH_ALONE,
        warnings=list(summary.warnings(report, limit=20)),
        tables={table.title: table for table in summary.tables(report)},
        remarks=list(summary.remarks(report, limit=500)),
        overview=data.overview(run, report) | {"inRunFolder": in_run_folder},
        details=data.details(run, report),
    )


def of_comparison(comparison: Comparison, runs: Mapping[str, Run]) -> str:
    pairs = comparison.pairs
    pieces = _render(
        "comparison.html",
        ["charts.js", "answers.js", "comparison.js"],
        title=f"{', '.join(pair.run for pair in pairs)} against {pairs[0].against}",
        notices=standings.notices(comparison),
        leaderboard=standings.leaderboard(comparison),
        spending=list(standings.spending(comparison)),
        breakdowns=list(standings.breakdowns(comparison)),
        most_changes=data.MOST_CHANGES,
        answers=data.changed_answers(comparison, runs),
        pairs=[
            (
                standings.differences(pair),
                standings.findings(pair),
                list(standings.won_and_lost(pair)),
            )
            for pair in pairs
        ],
        overview={
            "pairs": msgspec.to_builtins([p.differences for p in pairs]),
            "units": data.UNITS,
        },
    )
    return "".join(pieces)


def _render(template: str, scripts: list[str], **context: object) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FILES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    # Only the browser needs Plotly, so its bundle is copied without importing the package.
    plotly = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    own = "\n".join((_FILES / name).read_text(encoding="utf-8") for name in scripts)
    sources = [own, Path(str(plotly)).read_text(encoding="utf-8")]
    return environment.get_template(template).generate(
        scripts=[Markup(source) for source in sources],
        script_hashes=Markup(" ".join(map(_policy_hash, sources))),
        setting=lambda value: value if isinstance(value, str) else json.dumps(value),
        **context,
    )


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
