"""Which step of a script answers a request, and which were left over."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from evaluator.suite.expressions import evaluate
from evaluator.suite.keys.script import ScriptStep
from evaluator.suite.model import Case
from evaluator.suite.source import Source

_CASE = 0


class Script:
    """Scripts are numbered by their turn; the case's own is 0."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._scripts = [case.config.script, *(turn.script for turn in case.turns)]
        self._uses: Counter[tuple[int, int]] = Counter()
        self._first_left = [0] * len(self._scripts)

    @property
    def exists(self) -> bool:
        return any(self._scripts)

    def _used_up(self, script: int, index: int) -> bool:
        return self._uses[script, index] == self._scripts[script][index].times

    def take(self, turn: int, variables: Mapping[str, Any]) -> ScriptStep | None:
        """Raises EvaluationError."""
        for script in (turn, _CASE):
            steps = self._scripts[script]
            while self._first_left[script] < len(steps) and self._used_up(script, self._first_left[script]):
                self._first_left[script] += 1
            for index in range(self._first_left[script], len(steps)):
                step = steps[index]
                if self._used_up(script, index):
                    continue
                if step.when is None or evaluate(step.when, variables, step.at("when")):
                    self._uses[script, index] += 1
                    return step
        return None

    def unused(self) -> Iterator[tuple[str, Source]]:
        """An agent that quit early has proved nothing, unless the case says how many requests it makes."""
        counted = {turn or _CASE for turn, expected in self._case.expectations if expected.has("model_calls")}
        if _CASE in counted or not self.exists:
            return
        if not self._uses and not counted:
            yield (
                "the agent never asked the model anything. Does it read the provider's base URL from the "
                'environment? If it needs no model here, expect "model_calls: 0"',
                next(filter(None, self._scripts))[0].at(),
            )
            return
        for script, steps in enumerate(self._scripts):
            if script not in counted:
                yield from self._left_over(script, steps)

    def _left_over(self, script: int, steps: tuple[ScriptStep, ...]) -> Iterator[tuple[str, Source]]:
        advice = 'If that is right, mark the step "optional: true" or expect "model_calls"'
        uses = [self._uses[script, index] for index in range(len(steps))]
        if script != _CASE and not any(uses) and not all(step.optional for step in steps):
            yield f"the script of turn {script} was never used. {advice}", steps[0].at()
            return
        for step, used in zip(steps, uses, strict=True):
            if step.call and step.when is None and not step.optional and used < (step.times or 1):
                names = " and ".join(call.name for call in step.call)
                yield f"the agent stopped before the script's step that calls {names}. {advice}", step.at()
                return
