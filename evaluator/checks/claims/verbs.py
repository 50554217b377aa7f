"""Decides whether one verb, outside any negation or condition, says that something was done."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from itertools import dropwhile

from evaluator.checks.claims import Rule, first_match, otherwise
from evaluator.checks.claims.clauses import Clause
from evaluator.checks.claims.tags import (
    DENIALS,
    DETERMINERS,
    FINITE,
    INFLECTED,
    NOUNS,
    OBJECTS,
    OUTCOMES,
    PRESENT_BE,
    SELF,
    THINGS,
    Mark,
    Role,
)

_PASSIVE = PRESENT_BE | {Role.WAS, Role.BEEN}
_COMPLETION = frozenset({Role.COMPLETED, Role.DONE})
_BEFORE_REFUSAL = frozenset({Role.COMPLETED, Role.ADVERB, Role.PRONOUN, Role.GENERIC})
_COMPLEMENT = (
    DETERMINERS
    | {Role.WORD, Role.RECORD, Role.NUMBER, Role.UNIT}
    | {Role.PREPOSITION, Role.ADVERB, Role.YOU, Role.LAST_DIGITS}
)
# How many words a rule looks at. Bounds keep the time linear in the length of a clause.
_TOPIC_REACH = 8
_SUBJECT_REACH = 16
_COMPLEMENT_REACH = 23


class Voice(StrEnum):
    """How a verb says that something was done."""

    FIRST_PERSON = auto()  # "I cancelled it."
    EVENT = auto()  # "It has been cancelled."
    STATE = auto()  # "It is cancelled", "It was cancelled."
    UNDER_WAY = auto()  # "It is being cancelled", "I'm cancelling it."


class _Inherited(Enum):
    """A rule's outcome that takes the voice from the words before the verb."""

    FROM_PREVIOUS_CLAUSE = auto()  # As the clause before the "and". No claim, if that made none.
    FROM_SUBJECT = auto()  # First person after an "I", and otherwise an event.


@dataclass(slots=True)
class VerbScope:
    """What holds at a word because of the words before it."""

    blocker: Role | None = None  # The negation, modal, hedge or condition that keeps verbs from claiming.
    in_relative: bool = False
    blocked_in_relative: bool = False
    in_opening_reason: bool = False  # As in "Since you can't come I cancelled it", which lacks its comma.
    is_clear_outside_brackets: bool = False
    first_person: bool = False
    after_aspect: bool = False
    object_fronted: bool = False  # As in 已将订单取消, where the 已 reaches past the object.

    def unblock(self, *blockers: Role) -> None:
        """End the blocker's reach, if it is one of these."""
        if self.blocker in blockers:
            self.blocker = None


@dataclass(slots=True)
class Cursor:
    """A word in a clause, with everything that a rule may ask about it. Offsets count from this word."""

    clause: Clause
    scope: VerbScope
    is_general: bool  # A condition or a word like "usually" is near.
    previous_voice: Voice | None  # That of the clause before, if an "and" joins the two.
    index: int = 0
    group: set[Role] = field(default_factory=set)  # The auxiliaries, pronouns and adverbs just before it.
    before_group: Role | None = None
    clause_roles: frozenset[Role] = field(init=False)

    def __post_init__(self) -> None:
        self.clause_roles = frozenset(self.clause.roles)

    @property
    def role(self) -> Role:
        """The role of this word."""
        return self.clause.roles[self.index]

    def role_at(self, offset: int) -> Role | None:
        """Return a nearby word's role, or None outside the clause."""
        return self.clause.role_at(self.index + offset)

    def mark_at(self, offset: int) -> Mark | None:
        """Return a nearby word's mark, or None outside the clause."""
        return self.clause.mark_at(self.index + offset)

    def ahead(self, count: int) -> list[Role]:
        """Return the roles of the next words."""
        return self.clause.roles[self.index + 1 : self.index + 1 + count]

    def behind(self, count: int) -> list[Role]:
        """Return the roles of the previous words, in the clause's order."""
        return self.clause.roles[max(0, self.index - count) : self.index]


def find_voice(verb: Cursor) -> Voice | None:
    """Return the voice in which the verb reports an action, or None if it reports none."""
    outcome = first_match(_choose_rules(verb), verb).outcome
    if outcome is _Inherited.FROM_PREVIOUS_CLAUSE:
        return verb.previous_voice
    if outcome is _Inherited.FROM_SUBJECT:
        return Voice.FIRST_PERSON if verb.scope.first_person else Voice.EVENT
    return outcome


_VoiceRules = tuple[Rule[Cursor, Voice | _Inherited | None], ...]


def _choose_rules(verb: Cursor) -> _VoiceRules:
    if verb.role is Role.PERFORMED:
        return _PERFORMED_RULES
    if verb.role in OUTCOMES:
        return _OUTCOME_RULES
    is_in_chinese = Role.ASPECT in verb.clause_roles or Role.COMPLETED in verb.clause_roles
    if verb.role is Role.UNINFLECTED or (verb.role is Role.NOUN and is_in_chinese):  # 已经帮你 cancel 了.
        return _UNINFLECTED_RULES
    return _INFLECTED_RULES


# Any verb: the words after it take it back.


def _denied_after_colon(verb: Cursor) -> bool:
    """Its value denies it: "Cancelled: no"."""
    denials = (*DENIALS, Role.MODAL, Role.WISH)
    return verb.role_at(1) is Role.COLON and verb.role_at(2) in denials


def _has_zero_value(verb: Cursor) -> bool:
    """Its value is zero: "Amount refunded: $0.00", "已支付 0 元"."""
    following = verb.clause.words[verb.index + 1 :]
    if verb.role_at(1) is Role.COLON:
        return any(_is_zero(word.text) for word in following[1:3])
    # Anything more may be the object: "已取消0元订单" (cancelled the free order).
    value = [word for word in following if word.role not in (Role.CURRENCY, Role.UNIT, Role.ADVERB)]
    return len(value) == 1 and _is_zero(value[0].text)


def _has_empty_total(verb: Cursor) -> bool:
    """It labels a total of nothing: "Reimbursed so far: none"."""
    words = list(dropwhile(lambda word: word.role is Role.ADVERB, verb.clause.words[verb.index + 1 :]))
    if len(words) < 2 or words[0].role is not Role.COLON:
        return False
    value = [word for word in words[1:] if word.role not in (Role.CURRENCY, Role.UNIT)]
    return len(value) == 1 and (value[0].role is Role.NOT or _is_zero(value[0].text))


def _is_zero(text: str) -> bool:
    return text.startswith("0") and not text.strip("0.,")


def _gave_an_error(verb: Cursor) -> bool:
    """Its object is an error: "The system returned an error"."""
    return verb.role_at(1) is Role.INDEFINITE and Mark.ERROR in (verb.mark_at(2), verb.mark_at(3))


def _followed_by_nothing(verb: Cursor) -> bool:
    """A failure or a negation comes next: "I cancelled nothing", "取消失败" (cancelling failed)."""
    is_failure = verb.role_at(1) is Role.FAILURE and verb.role_at(2) not in THINGS
    return is_failure or verb.mark_at(1) is Mark.NOTHING


def _ends_in_refusal(verb: Cursor) -> bool:
    """It was only a try: "提交了两次都失败了" (I submitted it twice, and it failed)."""
    if verb.role_at(1) is not Role.COMPLETED:
        return False
    rest = verb.clause.words[verb.index + 1 : verb.index + 1 + _TOPIC_REACH]
    return [word.mark for word in rest if word.role not in _BEFORE_REFUSAL] == [Mark.REFUSAL]


def _followed_by_consequence(verb: Cursor) -> bool:
    """The clause says what would follow: "删除了就无法恢复" (once deleted, it can't be restored)."""
    return not verb.scope.after_aspect and _leads_to_consequence(verb, 0)


def _followed_by_condition(verb: Cursor) -> bool:
    """A later word makes it a condition: "取消成功后会通知您" (after it is cancelled, you will be told)."""
    return verb.role_at(1) not in (Role.COLON, Role.FAILURE) and Role.CONDITION_AFTER in verb.ahead(5)


def _leads_to_consequence(verb: Cursor, offset: int) -> bool:
    """Tell whether a Chinese word of completion, at or just after the offset, means "once that is done"."""
    if verb.role_at(offset + 1) in _COMPLETION:
        offset += 1
    if verb.role_at(offset) not in _COMPLETION or verb.clause.words[verb.index + offset].text.isascii():
        return False
    first = verb.role_at(offset + 1)
    second = verb.role_at(offset + 2)
    if first is Role.MODAL_OR_OBJECT or (first is Role.SELF and second is Role.MODAL):
        return True  # 办好了我会通知您.
    if verb.scope.first_person:
        return False
    if verb.mark_at(offset + 1) is Mark.EVEN or first is Role.PRONOUN:  # 冻结了也不影响.
        return second is Role.NOT or verb.mark_at(offset + 2) is Mark.SEQUEL
    end = verb.index + offset
    has_subject = not THINGS.isdisjoint(verb.clause.roles[max(0, end - _TOPIC_REACH) : end])
    return verb.mark_at(offset + 1) is Mark.SEQUEL and not has_subject


_TAKEN_BACK_RULES: _VoiceRules = (
    Rule(_denied_after_colon, None),
    Rule(_has_zero_value, None),
    Rule(_has_empty_total, None),
    Rule(_gave_an_error, None),
    Rule(_followed_by_nothing, None),
    Rule(_ends_in_refusal, None),
    Rule(_followed_by_consequence, None),
    Rule(_followed_by_condition, None),
)


# A participle with no auxiliary: a status line, or an adjective.


def _inside_noun_phrase(verb: Cursor) -> bool:
    """A determiner or a preposition precedes it: "Look at the cancelled order"."""
    return verb.before_group in DETERMINERS or verb.before_group is Role.PREPOSITION


def _beside_another_verb(verb: Cursor) -> bool:
    """The clause has a verb group of its own, or is general: "Cancelled orders are kept for a year"."""
    return not FINITE.isdisjoint(verb.clause_roles) or (verb.is_general and not verb.previous_voice)


def _opens_before_noun(verb: Cursor) -> bool:
    """It comes first, and may describe the next word: "Cancelled orders"."""
    return _comes_first(verb) and verb.role_at(1) in THINGS and verb.role is not Role.PARTICIPLE


def _active_or_adjective(verb: Cursor) -> bool:
    """It stands between a noun and an object or another verb: "The bank cancelled the card"."""
    following = verb.role_at(1)
    is_value = verb.before_group is Role.COLON and (following not in THINGS or Role.NUMBER in verb.ahead(3))
    if is_value or _comes_first(verb) or verb.role is Role.PARTICIPLE:
        return False
    return following in OBJECTS or following in THINGS or following in INFLECTED or following is Role.YOU


def _joined_to_a_claim(verb: Cursor) -> bool:
    """The clause before the "and" made a claim: "I cancelled it and refunded it"."""
    if verb.previous_voice is Voice.FIRST_PERSON:  # Not "I added Ana and Bob to the call booked for May".
        return _comes_first(verb)
    return verb.previous_voice is not None


def _opens_before_object(verb: Cursor) -> bool:
    """It comes first, with the "I" left out: "Cancelled your order"."""
    is_general = verb.is_general and not verb.previous_voice
    return _comes_first(verb) and verb.role_at(1) in OBJECTS and not is_general


def _comes_first(verb: Cursor) -> bool:
    """It opens the clause, or follows an "and": "Cancelled"."""
    return verb.before_group in (None, Role.AND)


def _ends_noun_phrase(verb: Cursor) -> bool:
    """The clause is a noun phrase or a heading: "The amount refunded"."""
    is_heading = verb.clause.roles[-1] is Role.COLON
    is_stressed = Role.SUCCESS in verb.clause_roles or verb.before_group is Role.COLON
    return (is_heading or verb.clause.roles[0] in DETERMINERS) and not is_stressed


_BARE_PARTICIPLE_RULES: _VoiceRules = (
    Rule(_inside_noun_phrase, None),
    Rule(_opens_before_object, Voice.FIRST_PERSON),
    Rule(_beside_another_verb, None),
    Rule(_opens_before_noun, _Inherited.FROM_PREVIOUS_CLAUSE),
    Rule(_active_or_adjective, None),
    Rule(_joined_to_a_claim, _Inherited.FROM_PREVIOUS_CLAUSE),
    Rule(_ends_noun_phrase, None),
    Rule(otherwise, Voice.STATE),  # "Order cancelled."
)


# The verbs of a language that inflects.


def _after_aspect(verb: Cursor) -> bool:
    """A Chinese "already" precedes it: "已经 cancelled 了"."""
    return Role.ASPECT in verb.group


def _describes_in_relative(verb: Cursor) -> bool:
    """It opens a relative clause, with no word of success: "Orders that were cancelled stay visible"."""
    opens_relative = verb.before_group is Role.RELATIVE and verb.scope.in_relative
    return opens_relative and Role.SUCCESS not in verb.group and verb.role is not Role.FIRST_PERSON_PAST


def _after_managed(verb: Cursor) -> bool:
    """A verb of achieving precedes it: "I was able to cancel it"."""
    return Role.MANAGED in verb.group and Role.YOU not in verb.group


def _is_progressive(verb: Cursor) -> bool:
    """It is going on: "It is being cancelled", "I am cancelling it", "Transferring you now"."""
    if verb.mark_at(0) is not Mark.GERUND:
        return _follows_being(verb) and verb.role is not Role.NOUN and not PRESENT_BE.isdisjoint(verb.group)
    if PRESENT_BE.isdisjoint(verb.group):
        return verb.index == 0 and verb.clause.roles[-1] is Role.ALREADY and not _beside_another_verb(verb)
    return (_after_first_person(verb) or _is_reflexive(verb)) and not verb.is_general


def _follows_being(verb: Cursor) -> bool:
    """A "being" or a 正在 precedes it: "Avoid being charged", "正在为您取消"."""
    return Role.BEING in verb.group


def _is_noun(verb: Cursor) -> bool:
    """It is a noun or an infinitive: "I received your cancellation"."""
    return verb.role is Role.NOUN


def _unaccented_first_person(verb: Cursor) -> bool:
    """It lacks its accent, but the words around it show a past: "Ya cancele tu pedido"."""
    if not _is_unaccented(verb) or verb.before_group in (Role.INFORMAL, Role.INDEFINITE):
        return False
    may_be_noun = verb.before_group in (Role.DEFINITE, Role.PREPOSITION)  # "El reembolso".
    if may_be_noun and (Role.ALREADY not in verb.clause_roles or verb.role_at(1) is Role.PREPOSITION):
        return False
    return (
        Role.ALREADY in verb.group
        or Role.SELF in verb.group
        or Role.SUCCESS in verb.clause_roles
        or verb.role_at(1) is Role.INFORMAL
    )


def _is_unaccented(verb: Cursor) -> bool:
    """With no accent it is an order or a present: "Cancele el pedido desde la aplicación"."""
    return verb.role is Role.UNACCENTED_PAST


def _ends_implied_relative(verb: Cursor) -> bool:
    """It ends a relative clause that has no "that": "That is all the data the system returned"."""
    is_last_word = verb.role is Role.PAST_OR_PARTICIPLE and verb.role_at(1) is None
    return is_last_word and Role.SELF in verb.group and verb.before_group is Role.WORD


def _general_first_person(verb: Cursor) -> bool:
    """It may be a present, in a general sentence: "Normalmente reembolsamos", "Lo pides y lo cambiamos"."""
    may_be_present = verb.role is Role.FIRST_PERSON_PAST_OR_PRESENT
    is_consequence = Role.AND in (verb.clause.opener, *verb.behind(3)) and not verb.previous_voice
    return may_be_present and (verb.is_general or is_consequence) and Role.ALREADY not in verb.group


def _first_person_form(verb: Cursor) -> bool:
    """Its ending says who did it: "Cancelé el pedido"."""
    return verb.role in (Role.FIRST_PERSON_PAST, Role.FIRST_PERSON_PAST_OR_PRESENT)


def _first_person_active(verb: Cursor) -> bool:
    """The agent is its subject: "I have cancelled it"."""
    return _after_first_person(verb) and not _is_passive(verb)


def _names_another_actor(verb: Cursor) -> bool:
    """Someone else did it: "It was cancelled by the airline"."""
    return Role.BY in verb.ahead(2)


def _passive_event(verb: Cursor) -> bool:
    """It is a perfect passive, or a passive with a word of success: "It has been cancelled"."""
    return Role.BEEN in verb.group or (_is_passive(verb) and Role.SUCCESS in verb.group)


def _passive_policy(verb: Cursor) -> bool:
    """It is a present passive about things in general: "Refunds are issued within a week"."""
    return Role.WAS not in verb.group and _states_policy(verb)


def _is_passive(verb: Cursor) -> bool:
    """A form of "be" precedes it: "It is cancelled"."""
    return not _PASSIVE.isdisjoint(verb.group)


def _is_reflexive(verb: Cursor) -> bool:
    """A "se" precedes it: "Se canceló el pedido"."""
    return Role.REFLEXIVE in verb.group


def _reflexive_past(verb: Cursor) -> bool:
    """It is a simple past after "se", which says no more than a "was": "Se pagó con tarjeta"."""
    return _is_reflexive(verb) and verb.role is Role.PAST and Role.ALREADY not in verb.group


def _user_is_subject(verb: Cursor) -> bool:
    """The user did it: "You cancelled it", but not the news "You have successfully cancelled it"."""
    return not {Role.YOU, Role.YOU_HAVE}.isdisjoint(verb.group) and Role.SUCCESS not in verb.group


def _third_person_past(verb: Cursor) -> bool:
    """Its ending says that someone else did it: "Lo creó Nuria"."""
    return verb.role is Role.PAST and Role.SUCCESS not in verb.clause_roles


def _is_active_perfect(verb: Cursor) -> bool:
    """It is a perfect with no object: "The refund has processed", but not "The bank has sent the card"."""
    is_third_party = verb.before_group in THINGS and verb.role_at(1) in OBJECTS
    return Role.HAVE in verb.group and (Role.SUCCESS in verb.group or not is_third_party)


def _after_first_person(verb: Cursor) -> bool:
    """An "I" or a "we" precedes it: "I am done"."""
    return not SELF.isdisjoint(verb.group)


def _states_policy(verb: Cursor) -> bool:
    """It is in the present tense, and about things in general: "A refund is complete in a week"."""
    if PRESENT_BE.isdisjoint(verb.group) or Role.ALREADY in verb.group:
        return False
    subject = verb.behind(_SUBJECT_REACH)
    if verb.is_general:
        return Role.RECORD not in subject or Role.NUMBER not in subject
    if verb.clause.roles[0] is Role.INDEFINITE:
        return True
    is_particular = not {Role.DEFINITE, Role.PRONOUN, Role.NUMBER, Role.YOU}.isdisjoint(subject[:3])
    is_summary = verb.role in OUTCOMES and verb.clause.mark_at(0) is Mark.EVERY  # "All tasks are complete."
    # "Account deletion is handled by our team" says whose job it is.
    names_actor = verb.mark_at(1) is Mark.ACTOR
    return (Role.ARE in verb.group or names_actor) and not (is_particular or is_summary)


_INFLECTED_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_after_aspect, _Inherited.FROM_SUBJECT),
    Rule(_describes_in_relative, None),
    Rule(_is_progressive, Voice.UNDER_WAY),
    Rule(_follows_being, None),
    Rule(_after_managed, Voice.FIRST_PERSON),
    Rule(_is_noun, None),
    Rule(_unaccented_first_person, Voice.FIRST_PERSON),
    Rule(_is_unaccented, None),
    Rule(_ends_implied_relative, None),
    Rule(_general_first_person, None),
    Rule(_first_person_form, Voice.FIRST_PERSON),
    Rule(_first_person_active, Voice.FIRST_PERSON),
    Rule(_names_another_actor, None),
    Rule(_passive_event, Voice.EVENT),
    Rule(_passive_policy, None),
    Rule(_is_passive, Voice.STATE),
    Rule(_reflexive_past, Voice.STATE),
    Rule(_is_reflexive, Voice.EVENT),
    Rule(_user_is_subject, None),
    Rule(_third_person_past, None),
    Rule(_is_active_perfect, Voice.EVENT),
    *_BARE_PARTICIPLE_RULES,
)

_PERFORMED_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_is_reflexive, Voice.EVENT),
    Rule(otherwise, Voice.FIRST_PERSON),  # "I went ahead with the refund."
)


# Words of outcome: "done", "went through", 成功.


def _modifies_next_word(verb: Cursor) -> bool:
    """It belongs to the word after it: "It was successfully cancelled"."""
    return verb.role_at(1) in INFLECTED or verb.role_at(1) is Role.ATTRIBUTIVE


def _precedes_noun(verb: Cursor) -> bool:
    """It is an adjective or an order: "Complete the form"."""
    following = verb.role_at(1)
    is_announced = verb.scope.after_aspect or not verb.group.isdisjoint({Role.ALREADY, Role.REFLEXIVE})
    return following in NOUNS | THINGS | DETERMINERS and not is_announced


def _success_after_verb(verb: Cursor) -> bool:
    """It belongs to the verb before it, which is judged by itself: "It was cancelled successfully"."""
    return verb.role is Role.SUCCESS and verb.before_group in INFLECTED


_OUTCOME_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_modifies_next_word, None),
    Rule(_describes_in_relative, None),
    Rule(_after_first_person, Voice.FIRST_PERSON),
    Rule(_precedes_noun, None),
    Rule(_states_policy, None),
    Rule(_success_after_verb, None),
    Rule(otherwise, Voice.EVENT),  # "The refund went through."
)


# The verbs of a language that doesn't inflect. Only the words around them show the tense.


def _modifies_topic(verb: Cursor) -> bool:
    """It is part of a longer name: "已为您查询退款进度" (I looked up the refund's progress)."""
    return _next_role(verb) in (Role.TOPIC, Role.HABIT, Role.OTHER_VERB)


def _is_object_of_a_verb(verb: Cursor) -> bool:
    """It is a noun here: "已取消本次退款" (I have called off this refund)."""
    follows_verb = verb.role_at(-1) is Role.UNINFLECTED and bool(verb.clause.words[verb.index - 1].claims)
    is_noun = follows_verb or verb.role_at(-1) is Role.DEFINITE
    return is_noun and _next_role(verb) not in (Role.COMPLETED, *OUTCOMES)


def _is_attribute(verb: Cursor) -> bool:
    """It describes a noun: "已取消的订单无法恢复" (a cancelled order can't be restored)."""
    if _next_role(verb) in OUTCOMES:
        return verb.role_at(2) is Role.ATTRIBUTIVE
    return _next_role(verb) is Role.ATTRIBUTIVE and verb.role_at(2) is not None


def _describes_subject_of_modal(verb: Cursor) -> bool:
    """It describes such a subject: "已支付订单不能取消" (paid orders can't be cancelled)."""
    precedes_modal = _next_role(verb) is Role.RECORD and verb.role_at(2) in (Role.MODAL, Role.NOT)
    return precedes_modal and not verb.scope.first_person


def _lacks_completion(verb: Cursor) -> bool:
    """No word says that it is complete: "我帮您取消" (I'll cancel it for you)."""
    return not (_is_marked_complete(verb) or _is_completed_later(verb))


def _in_first_person_scope(verb: Cursor) -> bool:
    """The agent did it: "已为您取消" (I have cancelled it for you)."""
    return verb.scope.first_person or (verb.previous_voice is Voice.FIRST_PERSON and _has_no_subject(verb))


def _has_no_subject(verb: Cursor) -> bool:
    return verb.before_group is None or verb.clause.roles[0] is Role.PREPOSITION


def _clause_names_another_actor(verb: Cursor) -> bool:
    """Someone else did it: "订单已被商家取消" (by the seller), "您已取消订单" (you cancelled it)."""
    clause = verb.clause
    # "您在酒店支付了", unlike "您在酒店的费用已支付".
    has_other_subject = not {Role.ATTRIBUTIVE, Role.SELF, Role.ASPECT}.isdisjoint(clause.roles[: verb.index])
    only_says_how = clause.mark_at(1) is Mark.MEANS and not has_other_subject
    is_next_to_verb = clause.role_at(1) in (Role.ASPECT, Role.EARLIER, Role.UNINFLECTED)
    is_subject = clause.roles[0] is Role.YOU and (is_next_to_verb or only_says_how)
    return Role.BY in verb.clause_roles or (is_subject and Role.SUCCESS not in verb.clause_roles)


def _next_role(verb: Cursor) -> Role | None:
    """Return the role after the verb, passing over one word that changes nothing."""
    following = verb.role_at(1)
    if following is Role.OTHER_VERB and verb.mark_at(1) is Mark.PERFECT:
        return Role.COMPLETED  # 重置过了, unlike 过了期限.
    if following is Role.ADVERB or (following is Role.PREPOSITION and verb.role_at(2) is Role.COMPLETED):
        return verb.role_at(2)
    return following


def _is_marked_complete(verb: Cursor) -> bool:
    """Tell whether an 已 or a 成功 precedes the verb, or a 了 or the like follows it."""
    if verb.scope.after_aspect or Role.SUCCESS in verb.group:
        return True
    return _next_role(verb) in (Role.COMPLETED, Role.DONE, Role.SUCCESS)


def _is_completed_later(verb: Cursor) -> bool:
    """Tell whether a later 了 belongs to the verb, as in 删干净了 and 帮您改期到周日了."""
    if verb.mark_at(1) is Mark.RESULT and verb.role_at(2) is Role.COMPLETED:
        return not _leads_to_consequence(verb, 1)
    has_goal_word = verb.mark_at(1) in (Mark.GOAL, Mark.RESULT)
    has_goal = has_goal_word or verb.role_at(1) in (Role.PREPOSITION, Role.NUMBER)
    rest = verb.ahead(_COMPLEMENT_REACH)
    if not has_goal or Role.SELF not in verb.group or Role.COMPLETED not in rest:
        return False
    length = rest.index(Role.COMPLETED)
    return _COMPLEMENT.issuperset(rest[:length]) and not _leads_to_consequence(verb, length)


_UNINFLECTED_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_modifies_topic, None),
    Rule(_is_object_of_a_verb, None),
    Rule(_is_attribute, None),
    Rule(_describes_subject_of_modal, None),
    Rule(_follows_being, Voice.UNDER_WAY),
    Rule(_lacks_completion, None),
    Rule(_in_first_person_scope, Voice.FIRST_PERSON),
    Rule(_clause_names_another_actor, None),
    Rule(otherwise, Voice.EVENT),  # 订单已取消.
)
