"""The versions of everything that can change a result."""

from importlib import metadata

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.simulation import cocotb_run, icarus
from pytest_hwgen.system.cache import PINNED_TOOLS


def versions(*, cocotb: bool = True) -> dict[str, str]:
    """Raises `InputError`, with the fix, for a missing tool. Imported suites start no cocotb."""
    try:
        packages = {name: metadata.version(name) for name in ("pytest-hwgen", *PINNED_TOOLS)}
    except metadata.PackageNotFoundError as error:
        raise InputError(f"{error.name} is not installed. Reinstall pytest-hwgen.") from error
    if cocotb:
        cocotb_run.embedding()
    return {"iverilog": icarus.version(), **packages}
