"""Has the Python model judge the inputs that the search proposes, and shortens those that fail."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from pytest_hwgen.benches.base import ModelBench
from pytest_hwgen.benches.builder import ScriptBuilder
from pytest_hwgen.benches.script import Script
from pytest_hwgen.benches.wiring import RESET
from pytest_hwgen.search.pool import is_ordered
from pytest_hwgen.search.stepper import Stepper

_JUDGING_CYCLES = 8_000
_OVERHEAD_CYCLES = 10
_SHORTENING_CYCLES = 40_000
_SHOWN_RUNS = 12


@dataclass(frozen=True)
class Counterexample:
    """A script that the answer's netlist fails. The source has yet to be tried on it."""

    script: Script
    message: str
    inputs: str
    """All of them, in words, where one cycle's do not tell the whole story."""


@dataclass(frozen=True)
class Trial:
    """Plays words of the input bus, one for each cycle, to the answer's netlist."""

    bench: ModelBench
    builder: ScriptBuilder
    answer: Stepper
    latency: int

    def first_failure(self, candidates: Iterable[list[int]]) -> Counterexample | None:
        """Tries candidates until one fails, or they have used up the budget."""
        spent = 0
        for words in filter(None, candidates):
            verdict = self.answer.play(self._script(words))
            if not verdict.passed:
                words = self._shortened(words)
                script = self._script(words)
                message = self.answer.play(script).message
                return Counterexample(script, message, self._describe(words))
            if (
                spent := spent + _OVERHEAD_CYCLES + (verdict.cycles_checked or 0)
            ) > _JUDGING_CYCLES:
                break
        return None

    def _script(self, words: list[int]) -> Script:
        return self.bench.directed(self.builder, words, self.latency)

    def _fails(self, words: list[int]) -> bool:
        script = self._script(words)
        return bool(words) and not self.answer.play(script).passed

    def _shortened(self, words: list[int]) -> list[int]:
        """Cuts out ever smaller spans of cycles, then makes spans repeat the cycle before."""
        first, budget = int(self._script(words[:1]).clocked), _SHORTENING_CYCLES
        # Where only a generator knows the rules, a change in the middle might break them.
        only_the_end = is_ordered(self.bench) and not self.bench.states_its_rules
        for cut in (True,) if only_the_end else (True, False):
            size = 1 << len(words).bit_length()
            while size := size // 2:
                for start in range(len(words) - size, first - cut, -size):
                    repeat = [] if cut else words[start - 1 : start] * size
                    shorter = words[:start] + repeat + words[start + size :]
                    if shorter == words or (only_the_end and words[start + size :]):
                        continue
                    if (budget := budget - len(shorter)) < 0:
                        return words
                    if self._fails(shorter):
                        words = shorter
        return words

    def _describe(self, words: list[int]) -> str:
        bus = self.builder.inputs
        if len(words) == 1:
            return ""
        reset = bus.mask(RESET) if self._script(words[:1]).clocked else 0
        if bus.wiring.lacks_reset:
            words = list(bus.between_resets(words)[-1][1:])
        runs, cycle = [], 0
        for word, same in groupby(words):
            count = len(list(same))
            span = f"{cycle}-{cycle + count - 1}" if count > 1 else cycle
            runs.append(f"{span}: {'reset' if word & reset else bus.describe(word, ~reset)}")
            cycle += count
        if len(runs) > _SHOWN_RUNS:
            runs[_SHOWN_RUNS // 2 : -_SHOWN_RUNS // 2] = ["..."]
        return "; ".join(runs)
