"""Each make target installs only the extras that it needs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

EVERY_EXTRA = ["dev", "train", "gnn4ip", "hf"]


@pytest.mark.parametrize(
    ("arguments", "extras"),
    [
        (["bench"], []),
        (["bench", "MODEL=file:answers.jsonl"], []),
        (["bench", "MODEL=openai:name"], []),
        (["bench", "MODEL=cmd:ollama run hf:name"], []),
        (["bench", "MODEL=hf:owner/name"], ["hf"]),
        (["bench", "ARGS=--hwgen-similarity=gnn4ip:model.pth"], ["gnn4ip"]),
        (["certify"], []),
        (["test"], EVERY_EXTRA),
        (["quick"], EVERY_EXTRA),
        (["lint"], EVERY_EXTRA),
    ],
)
def test_a_target_installs_only_what_it_needs(arguments, extras):
    commands = subprocess.check_output(
        ["make", "--dry-run", "--always-make", *arguments],
        cwd=Path(__file__).parents[1],
        env={"PATH": os.environ["PATH"]},  # an outer make would pass on its own variables
        text=True,
    )
    assert re.findall(r"--editable '?\.\[?(\w*)", commands) == ["", *extras]
