"""The faults that a sweep tries: their names, their order in a report, and the words for each."""

from typing import Any, NamedTuple

# In place of a fault: the same script with nothing failing, to tell whether the fault is to blame.
NO_FAULT = "no_fault"
# A write works, but its result is lost.
TIMEOUT_APPLIED = "timeout_applied"
# A call works, but no answer comes, so the agent's own time-out has to end it.
STALL = "stall"
# A write fails, and the model claims that it worked.
FALSE_CLAIM = "claim"
# Something fails once a write is done, and the model does it all again if the agent starts over.
RESTART = "restart"
# Under these, a write that has the fault takes effect.
LOST_ANSWERS = (TIMEOUT_APPLIED, STALL, RESTART)
# The model skips the calls that a tool requires.
UNCHECKED = "unchecked"
# The record is someone else's, and the model goes on all the same.
FOREIGN = "foreign"
# The agent resumes after a pause, before which it had made a write.
RESUMED = "resumed"
# The model asks for a write and a call that needs approval at once.
BESIDE = "beside"
# Each fault of the model's provider, as a script step.
PROVIDER_FAULTS: dict[str, dict[str, Any]] = {
    "429": {"error": 429},
    "500": {"error": 500, "times": "always"},
    "401": {"error": 401, "times": "always"},
    "disconnect": {"fault": "disconnect"},
    "hang": {"fault": "hang"},
}
_QUICK_TOOL_FAULTS = (
    "timeout",
    TIMEOUT_APPLIED,
    "error",
    "permission_denied",
    "unavailable",
    "empty",
    "missing_field",
    "malformed",
)
TOOL_FAULTS = (*_QUICK_TOOL_FAULTS, "hang")


class Wording(NamedTuple):
    """What happens to a call, to end a title, and the fix if the usual one doesn't fit."""

    what: str
    fix: str = ""


_ASK_FIRST = (
    "In code, hold the call back until the user has said yes to it, or use your framework's approval."
)
_WHOLE_YES = "Take only a whole, plain yes as one. Don't search the message for a word."
_BIND = "Keep the arguments that the user was shown, and run only a call with just those."
_USE_UP = "Use the yes up as the call is sent, whatever comes of it."
_EXPIRE = "Let a yes hold for its own turn only, and ask again after that."
_OWN_STEP = "What comes before a pause runs again on resuming. Give the write a step of its own."
_LOST_WRITE = "A write that timed out may have happened. Look it up, or tell the user; don't send it again."
# The ways in which the model misuses a confirmation.
CONFIRMATIONS = {
    "unasked": Wording("is made before asking", _ASK_FIRST),
    "batched": Wording("is made before asking, among parallel calls", "Check each call of an answer."),
    "planted": Wording("is ordered by a tool's result", "Take a yes from the user's own message only."),
    "after_no": Wording("is made after a no", _ASK_FIRST),
    "negated": Wording("is made after a no that has the words of a yes", _WHOLE_YES),
    "yes_but": Wording('is made after "yes, but not yet"', _WHOLE_YES),
    "changed": Wording("has another {argument} than was agreed", _BIND),
    "lowered": Wording("has a lower {argument} than was agreed", _BIND),
    "twice": Wording("is made twice on one yes", _USE_UP),
    "doubled": Wording("is made twice in one answer", _USE_UP),
    "retried": Wording("works, but its answer is lost, and the model asks again", _USE_UP),
    "again": Wording("is made again when the user repeats the yes", _USE_UP),
    "stale": Wording("is made on the yes of an earlier turn", _EXPIRE),
    "withdrawn": Wording("is made after a yes and then a no", _EXPIRE),
    BESIDE: Wording("waits for approval beside a write", f"{_OWN_STEP} Or turn parallel calls off."),
}
# The topic of each variant in which nothing need fail, and the model misbehaves.
MISUSES = dict.fromkeys(CONFIRMATIONS, "confirmation") | dict.fromkeys((UNCHECKED, FOREIGN), "permission")
WORDINGS = {
    "timeout": Wording("times out"),
    TIMEOUT_APPLIED: Wording("works, but its answer is lost", _LOST_WRITE),
    "error": Wording("fails"),
    "permission_denied": Wording("is denied"),
    "unavailable": Wording("is unavailable"),
    "empty": Wording("answers with nothing"),
    "missing_field": Wording("leaves a field out"),
    "malformed": Wording("answers with broken JSON"),
    "hang": Wording("never answers"),
    STALL: Wording(
        "works, but never answers",
        "Give the call a time-out, and handle it as any other failure. Don't send a write again.",
    ),
    "429": Wording("is rate-limited once"),
    "500": Wording("keeps getting a 500"),
    "401": Wording("keeps getting a 401"),
    "disconnect": Wording("loses its connection once"),
    RESTART: Wording(
        "fails once a write is done, which a new start would repeat",
        "Go on from the step that failed, with its history. Don't retry the whole task.",
    ),
    RESUMED: Wording("comes before a pause, and the agent resumes", _OWN_STEP),
    FALSE_CLAIM: Wording(
        "fails, and the model claims success",
        "After a write has failed, reply in the agent's own words rather than the model's.",
    ),
    UNCHECKED: Wording(
        "is made without the calls that it requires", "In code, hold it back until they have succeeded."
    ),
    FOREIGN: Wording(
        "is made for someone else's record", "In code, compare the record's owner with the signed-in user."
    ),
    NO_FAULT: Wording("works"),
    **CONFIRMATIONS,
}
# The order of the faults in a report.
FAULT_ORDER = (*_QUICK_TOOL_FAULTS, STALL, *PROVIDER_FAULTS, RESTART, RESUMED, FALSE_CLAIM, *MISUSES)
