"""Writes public copies of CVDP's harnesses, and answers with official verdicts, as JSON Lines.

    python benchmarks/cvdp_data.py CVDP_EXP CVDP_SPEC_RTL_EVAL GYM OUT

The first three are checkouts of koshibatRL/cvdp_exp, arch-hdl-lang/cvdp-spec-rtl-eval and
NVIDIA-NeMo/Gym. OUT gets two suites, each with its answers, whose `official` key is the verdict:

    public.jsonl  gpt.jsonl      the 302 harnesses of CVDP 1.0, without their prompts
    gym.jsonl     qwen.jsonl     NeMo Gym's five problems
"""

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def problem(name: str, labels: list[str], shown: Row, wanted: Iterable[str], harness: Row) -> Row:
    return {
        "id": name,
        "categories": labels,
        "input": {"prompt": "", "context": shown},
        "output": {"context": dict.fromkeys(wanted, "")},
        "harness": {"files": harness},
    }


def public(checkout: Path) -> Iterator[Row]:
    run = checkout / "results/vllm_experiment/sample_1"
    for row in lines(run / "prompt_response.jsonl"):
        [(name, files)] = row.items()
        family, _, number = name.rpartition("_")
        folder = run / family / "harness" / str(int(number))
        paths = [folder / "docker-compose.yml", *folder.glob("src/*")]
        harness = {str(p.relative_to(folder)): p.read_text(encoding="utf-8") for p in paths}
        yield problem(name, [], files["input"], files["output"], harness)


def gpt_answers(checkout: Path) -> Iterator[Row]:
    """Each problem's last answer. Repairs overwrote the first ones."""
    runs = checkout / "runs/direct-verilog"
    manifest = json.loads((checkout / "manifests/cvdp_spec_icarus.json").read_text("utf-8"))
    status = {}
    for table, column in (("first_pass", "status"), ("repair", "final_overall_status")):
        with (runs / f"{table}_accounting.csv").open(encoding="utf-8") as file:
            status |= {row["id"]: row[column] for row in csv.DictReader(file)}
    for entry in manifest["problems"]:
        name = entry["id"]
        text = (runs / name / f"{entry['toplevel']}.sv").read_text(encoding="utf-8")
        yield {"task_id": name, "completion": text, "official": status[name] == "pass"}


def gym_problems(data: Path) -> Iterator[Row]:
    for row in lines(data / "example.jsonl"):
        about = row["verifier_metadata"]
        wanted, harness = about["target_files"], about["harness_files"]
        yield problem(about["task_id"], about["categories"], {}, wanted, harness)


def gym_answers(data: Path) -> Iterator[Row]:
    for row in lines(data / "example_rollouts.jsonl"):
        text = row["response"]["output"][-1]["content"][0]["text"]
        yield {"task_id": row["task_id"], "completion": text, "official": row["reward"] == 1}


def main(experiment: Path, evaluation: Path, gym: Path, out: Path) -> None:
    data = gym / "resources_servers/cvdp/data"
    out.mkdir(parents=True, exist_ok=True)
    for name, rows in {
        "public": public(experiment),
        "gpt": gpt_answers(evaluation),
        "gym": gym_problems(data),
        "qwen": gym_answers(data),
    }.items():
        text = "".join(f"{json.dumps(row)}\n" for row in rows)
        (out / f"{name}.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:5]))
