import json
from contextlib import closing
from dataclasses import replace

import pytest
from made_up_runs import result, run_of, saved, seeded_run, snapshot

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import ScoreKind
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.store.folder import RunFolder, load
from pytest_hwgen.store.history import default_path
from pytest_hwgen.store.records import Run

RUN = run_of(result("adder", "Pm"), result("mux", "cc"))


def refusal(path, plan):
    before = snapshot(path)
    with pytest.raises(InputError) as caught:
        RunFolder.open(path, plan)
    assert snapshot(path) == before
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_run_comes_back_as_it_was_saved(tmp_path):
    run = seeded_run(4, 3)
    assert load(saved(run, tmp_path / "ä b" / "run")) == run


def test_any_text_survives_on_one_line(tmp_path):
    text = "a\ud800 \x00\u2028\x85\r\n\ufeff µ 😀"
    run = run_of(result("adder", [{"completion": text, "message": text}], prompt=text))
    assert load(saved(run, tmp_path)) == run
    (line,) = (tmp_path / "samples.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["completion"] == text


def test_a_row_has_only_the_figures_that_were_measured(tmp_path):
    saved(run_of(result("wire", [{"completion": "x", "area": 0.0, "uses_given": False}])), tmp_path)
    assert json.loads((tmp_path / "samples.jsonl").read_text()) == {
        "task_id": "wire",
        "task": "generate",
        "index": 0,
        "completion": "x",
        "status": "pass",
        "message": "",
        "area": 0.0,
        "uses_given": False,
        "passed_bench": True,
        "evidence": "bench",
        "turns": 1,
    }


def test_keys_from_a_later_release_are_ignored(tmp_path):
    for file in saved(RUN, tmp_path).iterdir():
        file.write_text(file.read_text().replace('"task_id"', '"later": 1, "task_id"'))
    assert load(tmp_path) == RUN


def test_files_that_passed_through_windows_give_the_same_run(tmp_path):
    for file in saved(RUN, tmp_path).iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert load(tmp_path) == RUN


def test_a_resumed_run_that_stops_early_loses_nothing(tmp_path):
    done, partly, later = result("a", "Pm"), result("b", "PE"), result("c", "mm")
    plan = run_of(done, partly, later).plan
    saved(Run(plan, (done, partly)), tmp_path)
    worse = (result("a", "EE"), replace(partly, samples=(), error="The worker crashed."), later)
    with closing(RunFolder.open(tmp_path, plan)) as folder:
        assert folder.save(Run(plan, ())).results == (done, partly)
        assert folder.save(Run(plan, worse)).results == (done, partly, later)
        assert not load(tmp_path).complete
        folder.save(Run(plan, (result("b", "PP"),)))
    assert load(tmp_path).results == (done, result("b", "PP"), later)
    assert load(tmp_path).complete


def test_settings_are_compared_as_they_are_stored(tmp_path):
    run = run_of(result("a", "P"), settings={"stop": ("x", "y"), "temperature": 1})
    saved(run, tmp_path)
    RunFolder.open(
        tmp_path, replace(run.plan, settings={"temperature": 1.0, "stop": ("x", "y")})
    ).close()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"model": "openai:n"}, 'model "openai:m" against "openai:n"'),
        ({"settings": {"temperature": 0.8}}, "temperature 0.3 against 0.8"),
        ({"tools": {"icarus": "13.0"}}, 'icarus "12.0" against "13.0"'),
        ({"name": "later"}, 'name "" against "later"'),
        ({"suite": "rtllm:x"}, 'suite "builtin" against "rtllm:x"'),
        ({"scores": (ScoreKind.PASS,)}, 'against "pass"'),
        ({"shard": (1, 2)}, 'shard null against "1/2"'),
        ({"keep_broken": True}, "keep_broken false against true"),
        ({"items": RUN.plan.items[:1]}, "only one has mux[generate]"),
        ({"items": RUN.plan.items[::-1]}, "the order of the items"),
        ({"items": tuple(replace(i, samples=5) for i in RUN.plan.items)}, "samples 2 against 5"),
        ({"items": tuple(replace(i, prompt="") for i in RUN.plan.items)}, "prompt of adder"),
    ],
)
def test_another_run_is_refused_with_the_difference(tmp_path, change, words):
    assert words in refusal(saved(RUN, tmp_path), replace(RUN.plan, **change))


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 2, "items": "are elsewhere now"}')
    assert "newer format 2" in refusal(tmp_path, RUN.plan)


def test_a_folder_of_other_things_is_refused(tmp_path):
    (tmp_path / "samples.jsonl").write_text("precious")
    assert "'samples.jsonl' and is not a run's folder" in refusal(tmp_path, RUN.plan)
    assert "can't be a run's folder" in refusal(tmp_path / "samples.jsonl", RUN.plan)


def test_a_live_run_keeps_others_out_until_it_closes(tmp_path):
    with closing(RunFolder.open(tmp_path, RUN.plan)):
        assert "in use by another run" in refusal(tmp_path, RUN.plan)
    assert load(saved(RUN, tmp_path)) == RUN


def test_a_damaged_line_is_named(tmp_path):
    file = saved(RUN, tmp_path) / "samples.jsonl"
    file.write_text(file.read_text().replace(Status.MISMATCH, "nearly"))
    with pytest.raises(InputError, match=r"samples\.jsonl line 2 is damaged"):
        load(tmp_path)


def test_a_figure_that_is_not_a_number_is_damage(tmp_path):
    file = saved(run_of(result("a", [{"area": 1.5}])), tmp_path) / "samples.jsonl"
    file.write_text(file.read_text().replace("1.5", "NaN"))
    with pytest.raises(InputError, match=r"line 1 is damaged \(NaN"):
        load(tmp_path)


@pytest.mark.parametrize("named", ["runs", "runs/first/samples.jsonl"])
def test_a_path_beside_a_runs_folder_leads_to_it(tmp_path, named):
    saved(RUN, tmp_path / "runs/first")
    with pytest.raises(InputError, match=r"Did you mean .*runs/first\?"):
        load(tmp_path / named)


def test_lost_rows_make_the_run_incomplete(tmp_path):
    file = saved(RUN, tmp_path) / "samples.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    assert load(tmp_path).results[1].error == "samples.jsonl has only 1 of its 2 samples."


def test_the_default_folder_is_reused_only_while_its_run_is_unfinished(tmp_path):
    root = tmp_path / "runs"
    first = default_path(root, RUN.plan)
    assert first == root / "openai-m_1"
    with closing(RunFolder.open(first, RUN.plan)):
        assert default_path(root, RUN.plan).name == "openai-m_2"
    other = replace(RUN.plan, settings={})
    saved(Run(other, ()), default_path(root, other))
    assert default_path(root, RUN.plan) == first
    saved(RUN, first)
    assert default_path(root, RUN.plan).name == "openai-m_3"


@pytest.mark.parametrize("model", ["cmd:../../x; rm *", "hf:" + "long/" * 200, "..", "模型"])
def test_the_default_folder_is_a_plain_name_under_the_root(tmp_path, model):
    plan = replace(RUN.plan, model=model)
    saved(Run(plan, ()), default_path(tmp_path, plan))
    (made,) = tmp_path.iterdir()
    assert (made / "run.json").exists()
    assert made.name[0].isalnum()


@pytest.mark.parametrize("name", ["samples.jsonl", "items.jsonl"])
def test_a_file_cut_at_any_byte_is_resumed_with_the_items_that_are_left(tmp_path, name):
    path = saved(RUN, default_path(tmp_path, RUN.plan))
    whole = (path / name).read_bytes()
    for size in range(0, len(whole) - 1, 7):
        (path / name).write_bytes(whole[:size])
        assert default_path(tmp_path, RUN.plan) == path
        with closing(RunFolder.open(path, RUN.plan)) as folder:
            kept = [result for result in folder.updated([]).results if result.complete]
    assert kept == [RUN.results[0]]
    (path / name).unlink()
    assert load(saved(RUN, default_path(tmp_path, RUN.plan))) == RUN
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("ckpt_2", "ckpt_2"),
        ("../a/*b\n", "a-b"),
        ("模型", "模型"),
        ("/", "openai-m"),
        ("..", "run"),
    ],
)
def test_a_name_labels_the_default_folder(tmp_path, name, stem):
    plan = replace(RUN.plan, name=name)
    assert saved(Run(plan, ()), default_path(tmp_path, plan)) == tmp_path / f"{stem}_1"
    assert default_path(tmp_path, plan) == tmp_path / f"{stem}_1"
