"""Small problems for the tests of the search, and answers that are edits of their baselines."""

from pytest_hwgen import Problem, grade


def problem(bench, baseline, **designs):
    name = baseline.split()[1].partition("(")[0]
    return Problem("A specification.", bench, id=name, designs={"baseline": baseline, **designs})


def edited(problem, *pairs):
    source = problem.designs["baseline"]
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def graded(problem, *pairs, **options):
    [result] = grade(problem, [edited(problem, *pairs)], **{"efficiency": False, **options})
    assert result.passed_bench, result.message
    return result
