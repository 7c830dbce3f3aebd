"""Where answers come from."""

from pytest_hwgen.models.sources import PRESETS, label, load

__all__ = ["PRESETS", "label", "load"]
