"""A real language model, in process and behind a real server. Set HWGEN_TEST_LIVE=1 to run it."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from processes import eventually

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENS = 16
PROBLEMS = {
    "invert": ("Invert every bit of a.", "~a"),
    "increment": ("Add one to a, wrapping around.", "a + 1"),
}

pytestmark = pytest.mark.skipif(
    not os.environ.get("HWGEN_TEST_LIVE"), reason="downloads 270 MB; set HWGEN_TEST_LIVE=1"
)


@pytest.fixture(scope="module", autouse=True)
def _keep_downloads():
    """pytester moves HOME, and with it the place where models are kept."""
    from huggingface_hub import constants

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", constants.HF_HOME)
        yield


@pytest.fixture(scope="module")
def served(_keep_downloads):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    with subprocess.Popen(
        [program, "serve", MODEL, "--host=127.0.0.1", f"--port={port}"]
    ) as server:

        def listening():
            assert server.poll() is None, "It needs `pip install 'transformers[serving]'`."
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            assert eventually(listening, timeout_s=1800)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.mark.parametrize(("style", "samples"), [("chat", 2), ("base", 1)])
@pytest.mark.parametrize("kind", ["hf", "openai"])
def test_a_live_model_is_asked_and_judged(pytester, request, kind, style, samples):
    for name, (spec, value) in PROBLEMS.items():
        folder = pytester.mkdir(name)
        (folder / "baseline.sv").write_text(
            f"module {name}(input [3:0] a, output [3:0] y);\n  assign y = {value};\nendmodule\n"
        )
        (folder / f"test_{name}.py").write_text(
            "from pytest_hwgen import Combinational, Problem\n"
            f"test_{name} = Problem({spec!r}, Combinational(lambda a: {{'y': ({value}) % 16}}))\n"
        )
    options = [f"--hwgen-model={kind}:{MODEL}", f"--hwgen-max-tokens={TOKENS}", "--hwgen-out=run"]
    options += [
        "--hwgen-tasks=generate",
        "--hwgen-scores=pass",
        f"--hwgen-samples={samples}",
        "--hwgen-k=1",
        "--hwgen-turns=2",
    ]
    # So hot that two samples are the same only if the temperature or the seed is being ignored.
    options += ["--hwgen-base-model" if style == "base" else "--hwgen-temperature=2"]
    options += ["--hwgen-concurrency=1"]
    if kind == "openai":
        options += [f"--hwgen-base-url={request.getfixturevalue('served')}", "--hwgen-top-k=50"]

    assert pytester.runpytest_subprocess(*PROBLEMS, *options).ret == 0

    lines = (pytester.path / "run/answers.jsonl").read_bytes().splitlines()
    answers = [json.loads(line) for line in lines]
    first = {(a["task_id"], a["index"]): a for a in answers if "turn" not in a}
    assert len({answer["completion"] for answer in first.values()}) == len(PROBLEMS) * samples
    second = [answer for answer in answers if answer.get("turn") == 2]
    assert second
    for answer in second:  # the model was given its first reply and the feedback
        before = first[answer["task_id"], answer["index"]]
        assert answer["prompt_tokens"] > before["prompt_tokens"] + len(answer["told"].split())
    for answer in answers:
        assert MODEL in answer["served_by"]
        assert answer["completion"].strip()
        assert 0 < answer["completion_tokens"] <= TOKENS
        assert answer["delivery"] == "whole" or answer["completion_tokens"] == TOKENS
        if style == "base" and answer["delivery"] == "whole":
            assert answer["completion"].endswith("endmodule")
    report = json.loads((pytester.path / "run/report.json").read_text())
    assert [stage["turns"] for stage in report["by_turn"]] == [1, 2]
    assert report["tokens"]["completion"] == sum(a["completion_tokens"] for a in answers)
