"""What a model can be asked to do, and what is scored."""

from enum import StrEnum


class Metric(StrEnum):
    AREA = "area"
    DELAY = "delay"
    POWER = "power"

    @property
    def unit(self) -> str:
        return {"area": "µm²", "delay": "ns", "power": "µW"}[self]


class Task(StrEnum):
    GENERATE = "generate"
    DESIGN_AREA = "design-area"
    DESIGN_DELAY = "design-delay"
    DESIGN_POWER = "design-power"
    OPTIMIZE_AREA = "optimize-area"
    OPTIMIZE_DELAY = "optimize-delay"
    OPTIMIZE_POWER = "optimize-power"
    REWRITE = "rewrite"
    ELABORATE = "elaborate"

    @property
    def metric(self) -> Metric | None:
        """The metric that this task asks the model to minimise."""
        name = self.partition("-")[2]
        return Metric(name) if name else None


class ScoreKind(StrEnum):
    PASS = "pass"
    EFF = "eff"
    CREATIVITY = "creativity"
