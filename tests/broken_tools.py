"""Puts a shell script in front of one of Icarus's programs."""

import os
import re
import shutil
import subprocess
from pathlib import Path

KILL = "kill -9 $$"
BREAK = "exit 1"


def sabotage(folder, program, script):
    """Returns a PATH on which `program` first runs `script`: ivlpp, ivl, iverilog or vvp."""
    folder.mkdir(parents=True)
    if program in ("iverilog", "vvp"):
        real = shutil.which(program)
        _script(folder / program, f'[ "$1" = -V ] || {{ {script}; }}\nexec "{real}" "$@"')
    else:
        parts, copy = _parts(folder), folder / "parts"
        copy.mkdir()
        for part in parts.iterdir():
            if part.name != program:
                (copy / part.name).symlink_to(part)
        _script(copy / program, f'{script}\nexec "{parts / program}" "$@"')
        _script(folder / "iverilog", f'exec "{shutil.which("iverilog")}" -B"{copy}" "$@"')
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def _parts(folder):
    (folder / "empty.v").write_text("module empty; endmodule")
    command = ["iverilog", "-v", "-t", "null", "empty.v"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return Path(re.search(r"(\S+)/ivlpp ", said)[1])


def _script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
