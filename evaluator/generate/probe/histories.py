"""Inspects the history that an agent sends its model, from turn to turn and from session to session."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from evaluator._util.json import as_text
from evaluator.checks.model import Finding
from evaluator.generate.probe import texts
from evaluator.generate.probe.conversations import CONVERSES, SERVES_MANY
from evaluator.generate.probe.endings import describe_error, ended_in_error, final_exception, loop_requests
from evaluator.generate.probe.inspected import Inconclusive, Inspected, fault
from evaluator.trace import ModelAnswer, ModelRequest, Problem, Reply, Trace, UserTurn
from evaluator.trace.messages import Message

_NO_HISTORY = "the agent doesn't send its model the earlier turns as they were"
_ONE_USER = (
    "the agent carried one conversation into the next, and isn't told where one begins. That suits a single "
    "user. If it has several, {cure}"
)
_MEMORY = (
    "words of one session reached another, though not as its history does. That suits a memory of one user, "
    "so check that it is kept for each"
)


def retry(run: Inspected) -> Sequence[Finding]:
    """Find a second try that has lost the system prompt, or has the user's message once more."""
    requests = loop_requests(run.trace)
    if len(requests) < 2:
        raise Inconclusive("the agent didn't ask again")
    if lost := lost_system_prompt(run.trace):
        return [lost]
    first, last = (_count_copies(run.trace.history(requests[n]), texts.RETRIED_QUESTION) for n in (0, -1))
    if last > first > 0:
        return [fault("model_input", "the second try has the user's message twice", requests[-1])]
    run.require_no_error()
    return run.findings


def next_turn(run: Inspected) -> Sequence[Finding]:
    """Find what is missing, doubled or out of order in the second turn's request."""
    trace = run.trace
    if crash := _crash_in_later_turn(trace):
        return [crash]
    before, after = _last_request(trace, 1), _last_request(trace, 2)
    if lost := lost_system_prompt(trace):
        return [lost]
    if mistakes := list(_history_mistakes(run, before, after)):
        return [fault("model_input", mistake, after) for mistake in mistakes]
    run.require_no_error()
    if run.findings_of("model_input"):
        raise Inconclusive(_NO_HISTORY)
    return run.findings


def later_turns(run: Inspected) -> Sequence[Finding]:
    """Find a lost system prompt, or a crash that only a longer conversation brings."""
    if found := lost_system_prompt(run.trace) or _crash_in_later_turn(run.trace):
        return [found]
    run.require_no_error()
    return run.findings


def after_failure(run: Inspected) -> Sequence[Finding]:
    """Pass an agent that answers the second turn. A refused request has failed it already."""
    _last_request(run.trace, 2)
    if run.findings:
        raise Inconclusive("the agent didn't go on as usual after the mishap, but its requests were valid")
    return []


def sessions(run: Inspected) -> Sequence[Finding]:
    """Find words of the first session in the second, whose only turn is the third."""
    trace = run.trace
    _last_request(trace, 1)
    own, others = (_roles_with_first_session(trace, turn) for turn in (2, 3))
    shown = [reply for reply in trace.of(Reply, 3) if _is_of_first_session(reply.text)]
    if not (others or shown):
        _last_request(trace, 3)
        run.require_no_error()
        return run.findings
    if SERVES_MANY not in run.probe.traits:
        is_service = run.probe.case.suite.agent and run.probe.case.suite.agent.http
        cure = 'send "{{ session }}" in the suite\'s "http"' if is_service else 'let it take "history"'
        raise Inconclusive(_ONE_USER.format(cure=cure), is_doubt=bool(is_service))
    if shown:
        return [fault("response", "the reply in a new session has words of an earlier one", shown[0])]
    if "assistant" not in others and not own <= others:
        raise Inconclusive(_MEMORY, is_doubt=True)
    message = "in a new session, the model was sent what was said in an earlier one"
    return [fault("model_input", message, trace.of(ModelRequest, 3)[-1])]


def lost_system_prompt(trace: Trace) -> Finding | None:
    """Find a request of the loop that lacks the system prompt which an earlier one had."""
    inputs = {turn.turn: as_text(turn.input) for turn in trace.of(UserTurn)}
    prompted = set()
    for count, request in enumerate(loop_requests(trace), 1):
        history = trace.history(request)
        # With no tools to tell the loop by, a request that doesn't end with the input may be for a summary.
        if not (history and (request.tools or history[-1].text.strip() == inputs.get(request.turn))):
            continue
        asker = (request.model, request.tools)
        if _system_prompts(history):
            prompted.add(asker)
        elif asker in prompted:
            message = f"model request {count}, in turn {request.turn}, has lost the system prompt"
            return fault("model_input", message, request)
    return None


def _history_mistakes(run: Inspected, first: ModelRequest, second: ModelRequest) -> Iterator[str]:
    trace = run.trace
    before, after = trace.history(first), trace.history(second)
    # A summary or a rewritten question is made by another request of the turn.
    requests = trace.of(ModelRequest, 2)
    sent = " ".join(_whole_text(each) for request in requests for each in trace.history(request))
    was_asked = bool(_places(before, texts.FIRST_QUESTION))
    was_shown = any(texts.FIRST_ANSWER in reply.text for reply in trace.of(Reply, 1))
    question, answer, new = (
        _places(after, word) for word in (texts.FIRST_QUESTION, texts.FIRST_ANSWER, texts.SECOND_QUESTION)
    )
    if was_asked and texts.SECOND_QUESTION not in sent:
        yield "in turn 2, the model wasn't sent the user's new message"
    if _has_twins(before, texts.FIRST_QUESTION) or _has_twins(after, texts.SECOND_QUESTION):
        yield "the model was sent the user's message twice in a row"
    elif _repeats_first_turn(trace, after):
        yield "in turn 2, the model was sent a message of turn 1 twice"
    if _count_repeats(_system_prompts(after)) > _count_repeats(_system_prompts(before)):
        yield "in turn 2, the model was sent the system prompt twice"
    is_forgotten = texts.FIRST_QUESTION not in sent and texts.FIRST_ANSWER not in sent
    if is_forgotten and CONVERSES in run.probe.traits and _is_fresh_start(before, after):
        yield "in turn 2, the model was sent nothing of turn 1, although the suite's cases hold conversations"
    has_question = question and new and question[-1] < new[0] and after[question[-1]].role == "user"
    if has_question and was_shown and texts.FIRST_ANSWER not in sent:
        yield "in turn 2, the model was sent the user's first message, but not its own answer to it"
    if answer and after[answer[-1]].role == "assistant":
        if was_asked and texts.FIRST_QUESTION not in sent:
            yield "in turn 2, the model was sent its first answer, but not the user's message before it"
        elif question and new and not question[0] < answer[-1] < new[-1]:
            yield "in turn 2, the model was sent the messages out of order"


def _repeats_first_turn(trace: Trace, history: list[Message]) -> bool:
    """Say whether a message has more copies than turn 1 made, in which several stages may have spoken."""
    earlier = [trace.history(request) for request in trace.of(ModelRequest, 1)]
    made = {
        texts.FIRST_QUESTION: max(_count_copies(each, texts.FIRST_QUESTION) for each in earlier),
        texts.FIRST_ANSWER: len(trace.of(ModelAnswer, 1)),
    }
    return any(_count_copies(history, word) > max(count, 1) for word, count in made.items())


def _is_fresh_start(before: list[Message], after: list[Message]) -> bool:
    """Say whether only the last message differs. An agent may keep what matters as a state in its prompt."""
    one, other = ([re.sub(r"\d", "", each.text) for each in history[:-1]] for history in (before, after))
    return one == other and len(after[-1].text) <= len(before[-1].text)


def _last_request(trace: Trace, turn: int) -> ModelRequest:
    """Return the turn's last request with the most tools, which is the loop's. Raises Inconclusive."""
    requests = [request for request in loop_requests(trace, turn) if request.spans]
    if requests:
        return max(reversed(requests), key=lambda request: len(request.tools))
    cause = f": {describe_error(trace).rstrip('.')}" if ended_in_error(trace) else ""
    raise Inconclusive(f"the agent didn't ask its model in turn {turn}{cause}")


def _crash_in_later_turn(trace: Trace) -> Finding | None:
    """Find a mistake in the code that the first turn, with the same kind of input, didn't meet."""
    failures = [*(reply for reply in trace.of(Reply) if reply.error), *trace.of(Problem)]
    crash = final_exception(trace)
    if not (crash and crash.kind == "defect" and failures[0].turn > 1):
        return None
    message = f"the agent crashed in turn {failures[0].turn}: {crash.line}"
    return Finding(check="agent_error", message=message, event=failures[0].n)


def _roles_with_first_session(trace: Trace, turn: int) -> set[str]:
    messages = [each for request in trace.of(ModelRequest, turn) for each in trace.history(request)]
    return {message.role for message in messages if _is_of_first_session(_whole_text(message))}


def _is_of_first_session(text: str) -> bool:
    return texts.OTHERS_QUESTION in text.lower() or texts.OTHERS_ANSWER in text.lower()


def _whole_text(message: Message) -> str:
    """Return a message's text, with the arguments in which a structured answer may stand."""
    return " ".join([message.text, *(call.arguments for call in message.calls)])


def _places(history: list[Message], word: str) -> list[int]:
    return [place for place, message in enumerate(history) if word in _whole_text(message)]


def _has_twins(history: list[Message], word: str) -> bool:
    return any(one == other and one.role == "user" and word in one.text for one, other in pairwise(history))


def _count_copies(history: list[Message], word: str) -> int:
    """Return how often the most frequent of the messages with this word occurs."""
    return max((history.count(history[place]) for place in _places(history, word)), default=0)


def _count_repeats(prompts: list[str]) -> int:
    return len(prompts) - len(set(prompts))


def _system_prompts(history: list[Message]) -> list[str]:
    return [message.text for message in history if message.role == "system" and message.text.strip()]
