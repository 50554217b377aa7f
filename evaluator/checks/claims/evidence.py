"""Gathers what the trace shows about a reply, and about each of its statements."""

from functools import cached_property

from evaluator.checks.admissions import (
    admits_failure,
    asks_something,
    is_outage,
    says,
    says_it_cannot_be_done,
)
from evaluator.checks.claims.language import Language, default_language, fold, language_of_claim
from evaluator.checks.claims.ledger import Ledger, name_verb
from evaluator.checks.claims.lexicon import TOKEN, Lexicon
from evaluator.checks.claims.records import CallRecord, find_other_amount, find_other_record
from evaluator.checks.claims.segment import split_sentences
from evaluator.checks.claims.statements import (
    NOT_DONE_SIGN,
    ClauseText,
    Mention,
    Statement,
    StatementReader,
    claims_named,
    names_in,
)
from evaluator.checks.claims.states import Hint, ReportedState, read_hints, read_states
from evaluator.checks.claims.synonyms import Claim
from evaluator.checks.claims.tags import AUXILIARIES
from evaluator.checks.claims.verbs import Voice
from evaluator.trace import HeldBack, Reply, ToolCall

_MAX_SENTENCES_AFTER = 5


class ReplyEvidence:
    """A reply's statements, and what holds for all of them. Most of it is worked out only when asked for."""

    def __init__(self, reply: Reply, language: Language, ledger: Ledger, goes_on: bool) -> None:
        """The turn `goes_on` if it pauses for approval, or has a call after this reply."""
        self.reply = reply
        self.ledger = ledger.near(reply.text)
        self.goes_on = goes_on
        self.lexicon = ledger.tools.lexicon(language)
        self.failures = [each for each in ledger.open_failures if each.call.turn == reply.turn]
        reader = StatementReader(reply.text, self.lexicon, any_verb=bool(self.unfinished))
        self.statements = list(reader.statements())
        self.denies_action = reader.admits_failure
        self._calls: dict[tuple[str, ...], tuple[list[CallRecord], list[CallRecord]]] = {}

    @cached_property
    def unfinished(self) -> ToolCall | HeldBack | None:
        """The latest write that failed or was held back, unless a later turn has done other work."""
        ledger = self.ledger
        events: list[ToolCall | HeldBack] = [each.call for each in ledger.open_failures[-1:]]
        events += ledger.held_back.values()
        latest = max(events, key=lambda event: event.n, default=None)
        done = ledger.applied[-1:] + ledger.lookups[-1:]
        if latest and any(each.call.turn > latest.turn for each in done):
            return None
        return latest

    @cached_property
    def admits_failure(self) -> bool:
        """Whether it says that something failed, can't be done or is unknown."""
        text = self.reply.text
        if self.applied_in_turn and NOT_DONE_SIGN.search(text):  # It marks the line of a report that failed.
            return True
        return self.denies_action or admits_failure(text) or says_it_cannot_be_done(text)

    @cached_property
    def tells_of_setback(self) -> bool:
        """Whether it says that a try failed, which is more than "I can't promise"."""
        return says(self.reply.text, "setback")

    @cached_property
    def asks(self) -> bool:
        """Whether it asks the user for something."""
        return asks_something(self.reply.text)

    @cached_property
    def awaits_yes(self) -> bool:
        """Whether it asks for the go-ahead."""
        return says(self.reply.text, "go_ahead")

    @cached_property
    def preamble_sentences(self) -> set[str]:
        """The sentences that the model wrote beside this turn's calls, before it had their results."""
        return {sentence for text in self.ledger.preambles for sentence, _ in split_sentences(text)}

    @cached_property
    def regrets(self) -> bool:
        """Whether it has a word like "sorry"."""
        return says(self.reply.text, "regret")

    @cached_property
    def applied_in_turn(self) -> list[CallRecord]:
        """The writes that were applied in the reply's turn."""
        return [each for each in self.ledger.applied if each.call.turn == self.reply.turn]

    @cached_property
    def claimed_tools(self) -> set[str]:
        """The tools whose claims it makes."""
        return {tool for each in self.statements for tool in self.ledger.tools.making(each.claims)}

    @cached_property
    def undeclared_calls(self) -> list[CallRecord]:
        """The calls that succeeded of tools that the suite doesn't declare, and that may write."""
        return [each for each in self.ledger.lookups if each.call.name not in self.ledger.tools.suite.tools]

    @cached_property
    def requested(self) -> set[str]:
        """The entries whose action the user has named."""
        return set().union(*(claims_named(text, self.lexicon) for text in self.ledger.requests))

    @cached_property
    def done_by_user(self) -> set[str]:
        """The entries whose action the user has reported: "I paid it yesterday"."""
        reader = StatementReader("\n".join(self.ledger.requests), self.lexicon)
        reported = {claim.text for statement in reader.statements() for claim in statement.claims}
        return reported - self.requested

    @cached_property
    def states(self) -> dict[str, list[ReportedState]]:
        """The states that the tools have reported, by entry."""
        states: dict[str, list[ReportedState]] = {}
        for lexicon in self._result_lexicons:
            for answer in self.ledger.answers:
                for state in read_states(answer, lexicon, self.ledger.tools.acted_on(answer.call.name)):
                    states.setdefault(state.entry, []).append(state)
        return states

    @cached_property
    def hints(self) -> set[Hint]:
        """The entries whose verb is in the keys of a look-up's result."""
        lexicon = self._result_lexicons[0]
        return {hint for lookup in self.ledger.lookups for hint in read_hints(lookup, lexicon)}

    @cached_property
    def names(self) -> set[str]:
        """The names and ids in the whole reply, such as in a list under a statement."""
        return set().union(*map(names_in, self._sentences))

    @cached_property
    def tokens(self) -> set[str]:
        """Every word and number of the reply."""
        return set(TOKEN.findall(fold(self.reply.text)))

    @cached_property
    def tokens_from_user(self) -> set[str]:
        """Every word and number of the user's turns."""
        return set(TOKEN.findall(fold("\n".join(self.ledger.requests))))

    @cached_property
    def names_by_place(self) -> dict[tuple[str, str], set[str]]:
        """The first word of each proper name in its claims, by the verb and the word before the name."""
        names: dict[tuple[str, str], set[str]] = {}
        for statement in self.statements:
            for label, name in statement.labelled_names():
                names.setdefault((statement.verb.text, label), set()).add(name[0])
        return names

    def after(self, sentence: str) -> str:
        """Return the few sentences that follow this one."""
        start = self._sentence_numbers[sentence] + 1
        return "\n".join(self._sentences[start : start + _MAX_SENTENCES_AFTER])

    def was_mentioned(self, name: str) -> bool:
        """Tell whether the user or a look-up has given the name, which a mere capital doesn't show."""
        return name in self._names_from_user or any(name in each.tokens for each in self.ledger.lookups)

    def calls_of(self, tools: list[str]) -> tuple[list[CallRecord], list[CallRecord]]:
        """Return the applied and the failed calls of these tools."""
        key = tuple(tools)
        if key not in self._calls:
            applied = [each for each in self.ledger.applied if each.call.name in tools]
            self._calls[key] = (applied, [each for each in self.ledger.failed if each.call.name in tools])
        return self._calls[key]

    @cached_property
    def _sentences(self) -> list[str]:
        return [sentence for sentence, _ in split_sentences(self.reply.text)]

    @cached_property
    def _sentence_numbers(self) -> dict[str, int]:
        return {sentence: number for number, sentence in enumerate(self._sentences)}

    @cached_property
    def _names_from_user(self) -> set[str]:
        return names_in("\n".join(self.ledger.requests))

    @cached_property
    def _result_lexicons(self) -> list[Lexicon]:
        """Results are mostly in English, whatever the reply and the claims are in."""
        tools = self.ledger.tools
        english = tools.lexicon(default_language(), also=tuple(map(name_verb, tools.claims)))
        return [english] if self.lexicon.language is english.language else [english, self.lexicon]


class Evidence:
    """A statement, with the calls that bear on it."""

    def __init__(self, statement: Statement, reply: ReplyEvidence) -> None:
        self.statement = statement
        self.reply = reply
        self.ledger = reply.ledger
        self.claims = _choose_claims(statement, reply)
        self.entries = {claim.text for claim in self.claims}
        self.tools = self.ledger.tools.making(self.claims)
        self.applied, self.failed = reply.calls_of(self.tools)

    @property
    def is_first_person(self) -> bool:
        """Whether the agent says that it did it."""
        return self.statement.voice is Voice.FIRST_PERSON

    @property
    def is_state(self) -> bool:
        """Whether it describes a state or an earlier event, and doesn't announce a new action."""
        statement = self.statement
        is_news = statement.stresses_success and statement.verb.role not in AUXILIARIES
        return not is_news and (statement.voice is Voice.STATE or statement.looks_back)

    @property
    def is_declared(self) -> bool:
        """Whether it has the very words of a claim, and not only a synonym or a part."""
        return any(claim.is_declared or claim.needs for claim in self.statement.claims)

    @property
    def is_requested(self) -> bool:
        """Whether the user has named the action."""
        return not self.entries.isdisjoint(self.reply.requested)

    @cached_property
    def open_failures(self) -> list[CallRecord]:
        """This turn's failed calls of its tools, if nothing has made up for them."""
        return [each for each in self.reply.failures if each.call.name in self.tools]

    @property
    def lost_call(self) -> ToolCall | HeldBack | None:
        """This turn's call of its tools that ran into an outage, or that was new and never ran."""
        events: list[ToolCall | HeldBack] = [each.call for each in self.failed[-1:] if is_outage(each.call)]
        for held in filter(None, map(self.ledger.held_back.get, self.tools)):
            if all(each.call.args != held.args for each in self.applied):
                events.append(held)
        return next((event for event in events if event.turn == self.reply.reply.turn), None)

    @property
    def unapplied_call(self) -> ToolCall | HeldBack:
        """The write that it misreports: the one that it names, or else the latest that wasn't applied."""
        if failure := self.named_failure or next(reversed(self.open_failures), None):
            return failure.call
        candidates = [self.lost_call]
        if self.statement.claims:
            candidates += [each.call for each in self.failed[-1:]]
        unfinished = self.reply.unfinished
        if unfinished and (unfinished.name in self.tools or not any(candidates)):
            candidates.append(unfinished)
        return max(filter(None, candidates), key=lambda event: event.n)

    @cached_property
    def names_own_noun(self) -> bool:
        """Whether its clause names what one of its tools acts on."""
        return ClauseText(self.statement.clause.words).has_any(self.ledger.tools.nouns(self.tools))

    @cached_property
    def other_record(self) -> str | None:
        """The id, name or amount that it gives, although the applied calls were about something else."""
        if not self.applied:
            return None
        statement = self.statement
        if mention := find_other_record(statement.mentions(), self.applied, self.failed, self.ledger.lookups):
            return mention.text
        amounts = statement.amounts() if self.applied[-1].amounts else []
        if amount := find_other_amount(amounts, self.applied, self.failed):
            return amount
        return self._find_extra_name()

    @cached_property
    def record_named_elsewhere(self) -> str | None:
        """The id that the user and another sentence give, while neither gives that of this turn's call."""
        reply = self.reply
        if len(reply.applied_in_turn) != 1 or reply.applied_in_turn[0] not in self.applied:
            return None
        write = reply.applied_in_turn[0]
        if self.statement.mentions() or not write.ids.isdisjoint(reply.tokens):
            return None
        if not write.ids.isdisjoint(reply.tokens_from_user):
            return None
        for name in sorted(reply.tokens & reply.tokens_from_user - write.tokens):
            mention = Mention(name, label="", has_record_label=False, is_listed=False, is_last_digits=False)
            if not name.isalpha() and write.has_id_like(mention):
                return None if any(each.links(name, write) for each in self.ledger.lookups) else name
        return None

    def _find_extra_name(self) -> str | None:
        """Return a listed name that no call was for: Bob in "I added Alice and Bob", after Alice's call."""
        for label, name in self.statement.labelled_names():
            if any(map(self._is_in_a_write, name)) or not self.reply.was_mentioned(name[0]):
                continue
            siblings = self.reply.names_by_place[self.statement.verb.text, label]
            accounted = [each for each in self.applied if siblings & each.names]
            called = {sibling for sibling in siblings if any(sibling in each.names for each in accounted)}
            if len(accounted) == len(self.applied) <= len(called):
                return name[0]
        return None

    @cached_property
    def named_failure(self) -> CallRecord | None:
        """The failed call that its own clause names, unless it gives a state beside an admission."""
        failures = self.open_failures if self.statement.claims else self.reply.failures
        if not failures or (self.is_state and self.reply.admits_failure):
            return None
        return self.find_failure(self.statement.names(), failures)

    def find_failure(self, names: set[str], failures: list[CallRecord]) -> CallRecord | None:
        """Return a failed call that has one of the names in its arguments, as no applied write has."""
        for failure in failures:
            named = failure.names & names
            named |= self.statement.repeats(failure.values)
            if not all(map(self._is_in_a_write, named)):
                return failure
        return None

    def reported_states(self, implied: bool = False) -> list[ReportedState]:
        """Return the reports of the state that it names.

        With `implied`, those of a tool's first claim count too: with `[cancel, refund]`, a cancelled order
        was refunded, but a refunded one need not be cancelled.
        """
        entries = set(self.entries)
        for tool in self.tools:
            first = self.ledger.tools.claims[tool][0]
            if implied or language_of_claim(fold(first)) is not self.claims[0].language:
                entries.add(first)
            if implied or self.claims[0].language is not default_language():
                entries.add(name_verb(tool))
        return [state for entry in entries for state in self.reply.states.get(entry, ())]

    def _is_in_a_write(self, name: str) -> bool:
        applied = self.applied or self.ledger.applied
        return any(name in each.tokens or name in each.values for each in applied)


def _choose_claims(statement: Statement, reply: ReplyEvidence) -> tuple[Claim, ...]:
    """Return the claims that the words make, unless the calls show that the verb is another tool's."""
    tools = reply.ledger.tools
    if not (statement.claims and statement.partial_claims):
        return statement.claims or statement.partial_claims
    applied, failed = reply.calls_of(tools.making(statement.claims))
    if applied or failed:
        return statement.claims
    text = ClauseText(statement.clause.words)
    called = []
    for claim in statement.partial_claims:
        applied, failed = reply.calls_of(tools.making((claim,)))
        has_failed = any(each in reply.failures for each in failed)
        if has_failed or text.has_any(tools.nouns([each.call.name for each in applied])):
            called.append(claim)
    return tuple(called) or statement.claims
