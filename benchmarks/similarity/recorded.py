"""The recorded answers that these scripts read. docs/similarity-model.md describes the files."""

import argparse
import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path

from pytest_hwgen import judge, suites, verilog
from pytest_hwgen.core.answers import Question
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import HwgenError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.recorded import Recorded
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.system.files import read_text

# CodeLlama-13B's `generate` answers are left out: we have no file of them.
SMALLER_MODELS = {
    "codellama_7b/lad_llama7b_log.log": Task.GENERATE,
    "codellama_7b/flex_data_codellama7b.csv": Task.REWRITE,
    "codellama_13b/flex_codellama13b_output_log.log": Task.REWRITE,
    "verigen_6b/fluency_originality_data_verigen6b.csv": Task.GENERATE,
    "verigen_6b/flex_verigen6b.csv": Task.REWRITE,
}
LOGGED = re.compile(
    r"^Generated text: \n(.*?)^Writing result file:.*?^Reward = +(\S+)", re.M | re.S
)


@dataclass(frozen=True)
class Answer:
    problem: BaseProblem
    suite: str
    model: str
    task: Task
    row: dict
    passed: bool
    """By the verdict recorded with it, or by ours if there is none."""

    def design(self):
        """A `Design`, or the `Verdict` that says why there is none."""
        return verilog.check_reply(self.row["completion"], self.problem.interface(self.task))


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of recorded answers")
    parser.add_argument("--creativeval", required=True, help="matthewdelorenzo/CreativEval")
    return parser


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def problems(spec):
    return {problem.id: problem for problem in suites.load(spec)}


def reference(problem):
    """Its design, or None if it is not legal Verilog."""
    try:
        found = verilog.check_reply(
            problem.designs["baseline"], problem.interface(problem.tasks[0])
        )
    except HwgenError:
        return None
    return found if isinstance(found, Design) else None


def verilogeval(data, folder):
    known = problems(f"verilogeval:{folder}")
    for path in sorted(data.glob("verilogeval/*.jsonl")):
        for row in rows(path):
            passed = bool(row["upstream_pass"])
            yield Answer(
                known[row["task_id"]], "verilogeval", path.stem, Task.GENERATE, row, passed
            )


def creativeval(data, folder):
    known = problems(f"creativeval:{folder}")
    for path in sorted(data.glob("creativeval/responses/*.jsonl")):
        model, _, kind = path.stem.partition("__")
        task = Task.REWRITE if kind == "rewrite" else Task.GENERATE
        for row in rows(path):
            if problem := known.get(row["task_id"]):
                yield Answer(problem, "creativeval", model, task, row, bool(row["published_pass"]))


def texts_and_rewards(path):
    if path.suffix == ".log":
        return LOGGED.findall(read_text(path))
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["Extracted Text"], row["Reward"]) for row in csv.DictReader(file)]


def any_spacing(text):
    return re.compile("".join(rf"\s*{re.escape(letter)}" for letter in "".join(text.split())))


def smaller_models(folder):
    """From CreativEval's own results. A text answers each problem whose prompt it starts with."""
    known = problems(f"creativeval:{folder}").values()
    for name, task in SMALLER_MODELS.items():
        model = name.partition("/")[0]
        prompts = [(p, any_spacing(p.prompt(task).prefix)) for p in known if task in p.tasks]
        for text, reward in texts_and_rewards(Path(folder, "results_data_tmp3", name)):
            for problem, prompt in prompts:
                if found := prompt.match(text):
                    row = {"completion": text[found.end() :]}
                    yield Answer(problem, "creativeval", model, task, row, float(reward) == 1)


def rtllm(folder):
    """Only for the problems that are fit to judge by."""
    known, task = problems(f"rtllm:{folder}"), Task.GENERATE
    for model in ("_chatgpt35", "_chatgpt4"):
        samples = Recorded(Path(folder, model))
        samples.align(known)
        for (task_id, _), count in samples.counts.items():
            problem = known[task_id]
            if problem.fault():
                continue
            question = Question(task_id, task, problem.prompt(task))
            for index in range(count):
                reply = samples.answer(question, index).completion
                design = verilog.check_reply(reply, problem.interface(task))
                legal = isinstance(design, Design)
                passed = legal and judge.verdicts(problem, [design])[0].passed
                yield Answer(problem, "rtllm", model, task, {"completion": reply}, passed)
