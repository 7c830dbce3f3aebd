from pytest_hwgen.session.progress import Progress


def test_a_long_run_says_once_a_minute_how_much_is_left():
    progress = Progress(10_000, iter([0, 30, 60, 90, 120, 500]).__next__)
    assert [progress.advance(samples) for samples in (50, 50, 0, 4_900, 5_000)] == [
        "",
        "hwgen has judged 100 of 10,000 samples; about 1 h 39 min left",
        "",
        "hwgen has judged 5,000 of 10,000 samples; about 2 min left",
        "",
    ]


def test_the_line_is_printed_as_items_finish(project):
    project.makeconftest("from pytest_hwgen.session import progress\nprogress._EVERY_S = 0")
    options = ["--hwgen-model=reference", "--hwgen-samples=2", "--hwgen-tasks=generate,elaborate"]
    result = project.runpytest_subprocess("mine", *options, "--hwgen-scores=pass")
    result.stdout.fnmatch_lines(["hwgen has judged 2 of 4 samples; about * min left"])
