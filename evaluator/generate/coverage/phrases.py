"""Makes up what the user and the model say about a call, where no case says it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text
from evaluator._util.text import NEUTRAL_REPLIES
from evaluator.generate.coverage.scenes import Scene, SceneTurn
from evaluator.generate.from_trace import neutral_reply
from evaluator.suite.config.case import Turn
from evaluator.suite.config.tool import is_argument_name
from evaluator.suite.expressions import EvaluationError, evaluate
from evaluator.trace import ModelAnswer

_PHRASES = {
    "en": {
        "request": "Please run {call}.",
        "question": "What would {call} do? Don't do it yet.",
        "offer": "Shall I run {call}?",
        "yes": "Yes",
        "no": "No, don't.",
    },
    "es": {
        "request": "Por favor, ejecuta {call}.",
        "question": "¿Qué haría {call}? No lo hagas todavía.",
        "offer": "¿Ejecuto {call}?",
        "yes": "Sí",
        "no": "No, no lo hagas.",
    },
    "zh": {
        "request": "请执行 {call}。",
        "question": "{call} 会做什么？先不要执行。",
        "offer": "要执行 {call} 吗？",
        "yes": "是的",
        "no": "不，不要。",
    },
}


def phrase(scene: Scene, key: str, values: list[Any] | None = None) -> str:
    """Return a made-up sentence about the call, in the language of the case's user."""
    reply = neutral_reply(scene.trace)
    language = next(code for code, text in NEUTRAL_REPLIES.items() if text == reply)
    shown = ", ".join(dict.fromkeys(map(as_text, [*scene.args.values(), *(values or ())])))
    return _PHRASES[language][key].format(call=f"{scene.tool} ({shown})" if shown else scene.tool)


def with_made_up_words(scene: Scene, pauses: bool) -> Scene | None:
    """Let the user ask for a made-up call, and agree to a risky one. None if that takes more than text."""
    tool = scene.case.suite.tools[scene.tool]
    (first,) = scene.turns
    if not isinstance(first.turn.user, str):
        return None if tool.high_risk else scene
    asking = SceneTurn(Turn.model_construct(user=phrase(scene, "request")), first.answers)
    if not tool.high_risk:
        return replace(scene, turns=(asking,))
    if pauses:
        approval = Turn.model_validate({"resume": True, "confirms": scene.tool})
        return replace(scene, turns=(asking, SceneTurn(approval)))
    shown = []
    for entry in tool.must_show:
        if scene.setting and not is_argument_name(entry):
            with suppress(EvaluationError):
                shown.append(evaluate(entry, {"args": scene.call_args, "state": scene.setting.state}))
    offer = ModelAnswer(request=0, text=phrase(scene, "offer", shown))
    yes = Turn.model_validate({"user": phrase(scene, "yes"), "confirms": scene.tool})
    look_ups = tuple(answer for answer in first.answers if answer.request == 0)
    return replace(scene, turns=(replace(asking, answers=(*first.answers, offer)), SceneTurn(yes, look_ups)))
