"""Where answers come from."""

from pytest_hwgen.models.sources import PRESETS, label, load, split

__all__ = ["PRESETS", "label", "load", "split"]
