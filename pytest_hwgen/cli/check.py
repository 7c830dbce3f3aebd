"""hwgen check"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from pytest_hwgen.certify.certificate import MUTANTS, Certificate, certify
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Metric
from pytest_hwgen.judge import tools
from pytest_hwgen.problem import figures
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.problem.definition import Problem
from pytest_hwgen.suites import builtin, frontier, lookup
from pytest_hwgen.system import process


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "problems",
        nargs="*",
        metavar="PROBLEM",
        help="an id, a problem's folder, or a folder of problems (default: all built-in)",
    )
    parser.add_argument("--suite", help="as --hwgen-suite: the named problems of it, or all")
    parser.add_argument(
        "--mutants",
        type=int,
        default=MUTANTS,
        metavar="N",
        help="for each problem (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the mutants")
    parser.add_argument(
        "--record",
        action="store_true",
        help=f"keep the figures in {figures.FILE}, for `hwgen list`",
    )
    parser.add_argument(
        "--jobs",
        "-j",
        type=int,
        default=process.usable_cores(),
        metavar="N",
        help="problems at a time",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    tools.versions()
    suite = arguments.suite or "builtin"
    problems: list[BaseProblem | str]
    if suite == "builtin":
        problems = [problem for name in arguments.problems for problem in _find(name)]
    else:
        problems = [lookup.find(name, suite).id for name in arguments.problems]
    problems = problems or list(lookup.load(suite))

    def check(named: BaseProblem | str) -> Certificate:
        # A generated suite is made one problem at a time.
        problem = lookup.find(named, suite) if isinstance(named, str) else named
        if not isinstance(problem, Problem):
            raise InputError(f"{suite} is an imported suite, which `hwgen check` can't certify.")
        if arguments.record and problem.in_memory:
            raise InputError(f"{problem.id} has no folder to keep figures in. Remove --record.")
        certificate = certify(problem, mutants=max(arguments.mutants, 0), seed=arguments.seed)
        if arguments.record and not certificate.faults:
            figures.record(problem.folder, problem.version, certificate.figures)
        elif certificate.figures and problem.recorded not in (None, certificate.figures):
            certificate.faults.append(f"{figures.FILE} has other figures. Run with --record.")
        return certificate

    certificates = []
    pool = ThreadPoolExecutor(max(arguments.jobs, 1))
    try:
        for certificate in pool.map(check, problems):
            certificates.append(certificate)
            if not arguments.json:
                print(_describe(certificate), flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

    sound = sum(not certificate.faults for certificate in certificates)
    if arguments.json:
        print(msgspec.json.format(msgspec.json.encode(certificates).decode()))
    else:
        print(f"{sound} of {len(certificates)} certified; {_mutants(certificates)}")
    return 0 if sound == len(certificates) else 1


def _find(name: str) -> list[Problem]:
    if file := frontier.files().get(name):
        return [builtin.load_once(file)]

    # No deeper than DIFFICULTY/NAME, since a project's venv holds the built-in problems.
    def within(pattern: str) -> list[Path]:
        return [*Path(name).glob(f"*/{pattern}"), *Path(name).glob(f"*/*/{pattern}")]

    below = {file.parent for file in within("baseline.sv")}
    for file in within("test_*.py"):  # with `verilog_sources`, a problem has no baseline.sv
        if file.parent not in below and re.search(
            rb"^test_\w+ = Problem\(", file.read_bytes(), re.M
        ):
            below.add(file)
    if below and name not in builtin.files():
        return [problem for place in sorted(below) for problem in builtin.find_all(place)]
    return builtin.find_all(name)


def _describe(certificate: Certificate) -> str:
    lines = [f"{certificate.id}: {'FAILED' if certificate.faults else 'ok'}"]
    for name, measured in certificate.figures.items():
        if measured.reason:
            lines.append(f"  {name:<9} {measured.reason}")
            continue
        line = f"  {name:<9}" + "".join(f"{measured[m]:10.5g} {m.unit:<3}" for m in Metric)
        lines.append(line + (f"  interval {measured.interval:g}" if measured.interval != 1 else ""))
    if certificate.figures:
        gains = (f"{'-' if g is None else f'{g:.1%}':>10}    " for g in certificate.gain.values())
        lines.append(f"  {'gain':<9}{''.join(gains)}".rstrip())
    if certificate.latencies:
        lines.append(f"  passes at latency {', '.join(map(str, certificate.latencies))}")
    if certificate.caught or certificate.survived:
        lines.append(f"  {_mutants([certificate])}")
    return "\n".join(lines + [f"  fault: {fault}" for fault in certificate.faults])


def _mutants(certificates: list[Certificate]) -> str:
    return (
        f"mutants: {sum(c.caught for c in certificates)} caught, "
        f"{sum(c.equivalent for c in certificates)} proved equivalent, "
        f"{sum(c.free for c in certificates)} declared free, "
        f"{sum(c.survived for c in certificates)} survived"
    )
