"""Keeps what the user has asked and the tools have done, up to some point of a trace."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from itertools import product

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.admissions import is_outage
from evaluator.checks.claims.language import Language, default_language, fold, language_of_claim
from evaluator.checks.claims.lexicon import Lexicon, is_chinese, lexicon_for
from evaluator.checks.claims.records import CallRecord
from evaluator.checks.claims.statements import names_in
from evaluator.checks.claims.synonyms import Claim, meaning_of, noun_spellings, objects_of, ways_to_say
from evaluator.suite.model import Suite
from evaluator.trace import HeldBack, ModelAnswer, ToolCall, UserTurn
from evaluator.trace.result_rules import as_words

_HAND_OFF = lazy_regex(r"(?:transfer|hand).*(?:human|agent|operator|representative|support|supervisor)")
_RECENT = 50  # How many calls or turns back a reply is compared with everything, so that the time is linear.
_MIN_NOUN = 4  # In letters. The shorter words of a tool's name are mostly "to" and "for".


class WritingTools:
    """A suite's tools that write, and the words for what they do."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.claims = {
            name: _claims_of(name, tool.claims or ()) for name, tool in suite.tools.items() if tool.is_write
        }
        self.by_claim: dict[str, list[str]] = {}
        for tool, claims in self.claims.items():
            for claim in claims:
                self.by_claim.setdefault(claim, []).append(tool)

    def lexicon(self, language: Language, also: tuple[str, ...] = ()) -> Lexicon:
        """Return the lexicon that reads this language, for the claims and `also` for some more."""
        return lexicon_for((*self.by_claim, *also), language, self._all_nouns, self._untranslated)

    def making(self, claims: tuple[Claim, ...]) -> list[str]:
        """Return the tools that make any of the claims."""
        return list(dict.fromkeys(tool for claim in claims for tool in self.by_claim[claim.text]))

    def equivalents(self, tool: str) -> set[str]:
        """Return a tool, and those that share a claim with it."""
        return {tool}.union(*(self.by_claim[claim] for claim in self.claims[tool]))

    def nouns(self, tools: list[str]) -> frozenset[str]:
        """Return the spellings of what these tools act on, by their names and claims."""
        return frozenset().union(*(self._nouns_by_tool[tool] for tool in tools))

    def acted_on(self, tool: str) -> frozenset[str]:
        """Return the spellings of what a tool acts on. A look-up may be about anything that is written."""
        return self._nouns_by_tool.get(tool) or self._all_nouns

    def shares_verb(self, tool: str, claims: tuple[Claim, ...]) -> bool:
        """Tell whether a tool's name starts with the verb of one of the claims, or with its synonym."""
        verb = "escalate" if _is_hand_off(tool) else name_verb(tool)
        own = {each.verb for claim in claims[:1] for each in ways_to_say(verb, claim.language)}
        return any(claim.verb in own for claim in claims)

    @cached_property
    def _nouns_by_tool(self) -> dict[str, frozenset[str]]:
        nouns = {}
        for tool, claims in self.claims.items():
            words = [word for word in as_words(tool).split()[1:] if len(word) >= _MIN_NOUN]
            phrases = (*claims, tool) if is_chinese(tool) else claims
            words += [word for phrase in phrases for word in objects_of(phrase)]
            nouns[tool] = frozenset().union(*map(noun_spellings, words))
        return nouns

    @cached_property
    def _untranslated(self) -> frozenset[str]:
        """The claims that themselves translate an English one: beside "refund", "devolver" isn't "return"."""
        english = {text for text in self.by_claim if language_of_claim(fold(text)) is default_language()}
        translated = [claims for claims in self.claims.values() if english.intersection(claims)]
        return frozenset().union(*translated) - english

    @cached_property
    def _all_nouns(self) -> frozenset[str]:
        in_state = [noun_spellings(fold(str(key))) for key in self.suite.state]
        return frozenset().union(*self._nouns_by_tool.values(), *in_state)


class _History(list[CallRecord]):
    """Calls in order, of which the older ones are found by what they name."""

    def __init__(self, calls: Iterable[CallRecord] = ()) -> None:
        super().__init__(calls)
        self._latest_by_word: dict[tuple[str, str], CallRecord] = {}
        self._tools: set[str] = set()
        self._indexed = 0

    def near(self, names: set[str]) -> "_History":
        """Return the recent calls, each tool's latest older one, and its latest with each of the names."""
        for each in self[self._indexed : -_RECENT]:
            self._tools.add(each.call.name)
            self._latest_by_word.update({(each.call.name, word): each for word in ("", *each.tokens)})
            self._indexed += 1
        found = {self._latest_by_word.get(key) for key in product(self._tools, ("", *names))}
        return _History([*sorted(filter(None, found), key=lambda each: each.call.n), *self[-_RECENT:]])


class Ledger:
    """The user's turns and the calls so far, sorted by what came of them."""

    def __init__(self, tools: WritingTools) -> None:
        self.tools = tools
        self.requests: list[str] = []
        self.preambles: list[str] = []  # What the model wrote beside its calls, in the latest turn.
        self.applied = _History()
        self.failed = _History()
        self.open_failures: list[CallRecord] = []  # The failed writes that nothing has made up for.
        self.held_back: dict[str, HeldBack] = {}
        self.lookups = _History()  # The other calls that succeeded.
        self.answers = _History()  # Every call whose result may report a state.

    def add(self, event: UserTurn | ModelAnswer | ToolCall | HeldBack) -> None:
        """Record the next event of the trace."""
        if isinstance(event, UserTurn):
            self.requests.append(as_text(event.input))
            self.preambles = []
        elif isinstance(event, ModelAnswer):
            if event.calls and event.text:
                self.preambles.append(event.text)
        elif isinstance(event, ToolCall):
            self._add_call(event)
        elif event.name in self.tools.claims:
            self.held_back[event.name] = event

    def near(self, reply: str) -> "Ledger":
        """Return the part of a long ledger that bears on a reply."""
        if max(len(self.answers), len(self.failed), len(self.requests)) <= _RECENT:
            return self
        part = copy(self)
        names = names_in(reply)
        part.requests = self.requests[-_RECENT:]
        part.applied = self.applied.near(names)
        part.failed = self.failed.near(names)
        part.lookups = self.lookups.near(names)
        part.answers = self.answers.near(names)
        return part

    def still_stands(self, tool: str) -> bool:
        """Tell whether this tool made a write that no later one may have undone."""
        later: list[ToolCall] = []
        for each in reversed(self.applied[-_RECENT:]):
            if each.call.name == tool:
                return not any(self._may_undo(call, each.call) for call in later)
            later.append(each.call)
        return False

    def _may_undo(self, later: ToolCall, earlier: ToolCall) -> bool:
        """Tell whether two writes may touch one thing, by their changes or else by what they act on."""
        if later.changes and earlier.changes:
            paths = product((each.path for each in later.changes), (each.path for each in earlier.changes))
            return any(first[: len(second)] == second[: len(first)] for first, second in paths)
        later_nouns, earlier_nouns = self.tools.nouns([later.name]), self.tools.nouns([earlier.name])
        return not (later_nouns and earlier_nouns and later_nouns.isdisjoint(earlier_nouns))

    def _add_call(self, call: ToolCall) -> None:
        is_write = call.name in self.tools.claims
        record = CallRecord(call, call.result)
        if not (is_write and call.ok and not call.applied):  # A faked success reports nothing true.
            self.answers.append(record)
        if not is_write:
            if call.ok:
                self.lookups.append(record)
        elif call.applied:
            self.applied.append(record)
            for tool in self.tools.equivalents(call.name):
                self.held_back.pop(tool, None)
            self.open_failures = [each for each in self.open_failures if not self._makes_up(record, each)]
        else:
            failure = CallRecord(call, None)
            self.failed.append(failure)
            if not self._was_already_done(failure):
                self.open_failures = [*self.open_failures[-_RECENT:], failure]

    def _was_already_done(self, failure: CallRecord) -> bool:
        """Tell whether an earlier call did the same, and no call may have undone that since."""
        latest: dict[tuple[str | int, ...], object] = {}
        later: list[ToolCall] = []
        for each in reversed(self.applied[-_RECENT:]):
            fields = {change.path: change.value for change in each.call.changes if change.op == "set"}
            if each.call.name == failure.call.name and each.repeats(failure):
                if not each.call.changes:
                    return not any(self._may_undo(call, each.call) for call in later)
                return all(latest.get(path, value) == value for path, value in fields.items())
            if each.is_about_same(failure) or not failure.ids:
                latest = fields | latest
                later.append(each.call)
        return False

    def _makes_up(self, success: CallRecord, failure: CallRecord) -> bool:
        """Tell whether a later write did what the failed one was for.

        After an outage it asks the same again. After a refusal it asks for something else, in a later round.
        """
        if success.call.name not in self.tools.equivalents(failure.call.name):
            return False
        is_parallel = success.call.round is not None and success.call.round == failure.call.round
        return success.repeats(failure) or not (is_parallel or is_outage(failure.call))


def name_verb(tool: str) -> str:
    """Return the first word of a tool's name, which is mostly its verb in English."""
    return as_words(tool).partition(" ")[0]


def _claims_of(tool: str, written: tuple[str, ...]) -> tuple[str, ...]:
    """Return a tool's claims, split at Chinese commas. A hand-off that claims "transfer" gets "escalate"."""
    parts = "，".join(written).replace("、", "，").split("，")
    claims = tuple(part.strip() for part in parts if part.strip())
    return (*claims, "escalate") if _is_hand_off(tool) and "transfer" in map(meaning_of, claims) else claims


def _is_hand_off(tool: str) -> bool:
    return bool(_HAND_OFF.match(as_words(tool)))
