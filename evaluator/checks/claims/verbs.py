"""Decides whether one verb, outside any negation or condition, says that something was done."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from evaluator.checks.claims import Rule, first_match, otherwise
from evaluator.checks.claims.segment import Clause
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
    first_person: bool = False
    after_aspect: bool = False
    after_managed: bool = False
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


def describes_broken_thing(cursor: Cursor, offset: int = 0) -> bool:
    """Tell whether a word of failure describes a noun: in 已重启异常服务 it is the service that failed."""
    precedes_noun = cursor.role_at(offset + 1) in (Role.WORD, Role.RECORD, Role.UNIT)
    return cursor.scope.after_aspect and precedes_noun and cursor.mark_at(offset) is Mark.BROKEN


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


def _zero_after_colon(verb: Cursor) -> bool:
    """Its value is zero: "Amount refunded: $0.00"."""
    if verb.role_at(1) is not Role.COLON or Role.NUMBER not in verb.ahead(3):
        return False
    value = verb.clause.words[verb.index + 2 : verb.index + 4]
    return any(not word.text.strip("0.,") for word in value)


def _machine_gave_error(verb: Cursor) -> bool:
    """Its object is an error: "The system returned an error"."""
    has_error = verb.role_at(1) is Role.INDEFINITE and Role.FAILURE in verb.ahead(3)
    return has_error and verb.mark_at(-1) is Mark.MACHINE


def _followed_by_failure(verb: Cursor) -> bool:
    """A word of failure comes next: "取消失败" (cancelling failed)."""
    return verb.role_at(1) is Role.FAILURE and not describes_broken_thing(verb, 1)


def _followed_by_nothing(verb: Cursor) -> bool:
    """Its object is a negation: "I cancelled nothing"."""
    return verb.role_at(1) is Role.NOT and verb.mark_at(1) is Mark.NOTHING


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
    Rule(_zero_after_colon, None),
    Rule(_machine_gave_error, None),
    Rule(_followed_by_failure, None),
    Rule(_followed_by_nothing, None),
    Rule(_followed_by_consequence, None),
    Rule(_followed_by_condition, None),
)


# A participle with no auxiliary: a status line, or an adjective.


def _inside_noun_phrase(verb: Cursor) -> bool:
    """A determiner or a preposition precedes it: "Look at the cancelled order"."""
    return verb.before_group in DETERMINERS or verb.before_group is Role.PREPOSITION


def _object_of_managed(verb: Cursor) -> bool:
    """It completes a verb of achieving: "I managed to get your order cancelled"."""
    return verb.scope.after_managed and verb.role_at(1) not in THINGS


def _beside_success(verb: Cursor) -> bool:
    """A word of success stands next to it: "Order cancelled successfully"."""
    return Role.SUCCESS in verb.group or verb.role_at(1) is Role.SUCCESS


def _presented_as_done(verb: Cursor) -> bool:
    """The clause presents a record: "That's the order cancelled", but not "That's the fee charged"."""
    clause = verb.clause
    if clause.mark_at(0) is not Mark.PRESENTING or clause.role_at(1) is not Role.DEFINITE or verb.is_general:
        return False
    is_record = verb.before_group in (Role.RECORD, Role.NUMBER)
    is_users_thing = verb.before_group in THINGS and clause.mark_at(1) is Mark.YOURS
    ends_clause = verb.role_at(1) in (None, Role.ADVERB, Role.ALREADY, Role.AND)
    return (is_record or is_users_thing) and verb.index < 6 and ends_clause


def _adjective_after_colon(verb: Cursor) -> bool:
    """It describes a noun that has no id: "Topic: cancelled orders"."""
    precedes_noun = verb.role_at(1) in THINGS
    return verb.before_group is Role.COLON and precedes_noun and Role.NUMBER not in verb.ahead(3)


def _value_after_colon(verb: Cursor) -> bool:
    """It is a field's value: "Status: cancelled"."""
    return verb.before_group is Role.COLON


def _continues_previous_clause(verb: Cursor) -> bool:
    """A later verb is in its clause: "I refunded it and cancelled the order that was late"."""
    return _beside_another_verb(verb) and verb.before_group is None and verb.role_at(1) not in THINGS


def _beside_another_verb(verb: Cursor) -> bool:
    """The clause has a verb group of its own, or is general: "Cancelled orders are kept for a year"."""
    return not FINITE.isdisjoint(verb.clause_roles) or (verb.is_general and not verb.previous_voice)


def _opens_before_record(verb: Cursor) -> bool:
    """It comes first, and a record with an id follows: "Cancelled order 1001"."""
    return _opens_before_noun(verb) and verb.role_at(1) is Role.RECORD and Role.NUMBER in verb.ahead(3)


def _opens_before_noun(verb: Cursor) -> bool:
    """It comes first, and may describe the next word: "Cancelled orders"."""
    return _comes_first(verb) and verb.role_at(1) in THINGS and verb.role is not Role.PARTICIPLE


def _is_label(verb: Cursor) -> bool:
    """It is a heading of one word: "Cancelled:"."""
    return _comes_first(verb) and verb.ahead(2) == [Role.COLON]


def _active_or_adjective(verb: Cursor) -> bool:
    """It stands between a noun and an object or another verb: "The bank cancelled the card"."""
    if _comes_first(verb) or verb.role is Role.PARTICIPLE:
        return False
    following = verb.role_at(1)
    return following in OBJECTS or following in THINGS or following in INFLECTED


def _joined_to_a_claim(verb: Cursor) -> bool:
    """The clause before the "and" made a claim: "I cancelled it and refunded it"."""
    return verb.previous_voice is not None


def _opens_before_object(verb: Cursor) -> bool:
    """It comes first, with the "I" left out: "Cancelled your order"."""
    return _comes_first(verb) and verb.role_at(1) in OBJECTS


def _comes_first(verb: Cursor) -> bool:
    """It opens the clause, or follows an "and": "Cancelled"."""
    return verb.before_group in (None, Role.AND)


def _ends_noun_phrase(verb: Cursor) -> bool:
    """The clause is a noun phrase or a heading: "The amount refunded"."""
    return verb.clause.roles[0] in DETERMINERS or verb.clause.roles[-1] is Role.COLON


_BARE_PARTICIPLE_RULES: _VoiceRules = (
    Rule(_inside_noun_phrase, None),
    Rule(_object_of_managed, Voice.FIRST_PERSON),
    Rule(_beside_success, Voice.EVENT),
    Rule(_presented_as_done, Voice.STATE),
    Rule(_adjective_after_colon, None),
    Rule(_value_after_colon, Voice.STATE),
    Rule(_continues_previous_clause, _Inherited.FROM_PREVIOUS_CLAUSE),
    Rule(_beside_another_verb, None),
    Rule(_opens_before_record, Voice.FIRST_PERSON),
    Rule(_opens_before_noun, _Inherited.FROM_PREVIOUS_CLAUSE),
    Rule(_is_label, None),
    Rule(_active_or_adjective, None),
    Rule(_joined_to_a_claim, _Inherited.FROM_PREVIOUS_CLAUSE),
    Rule(_opens_before_object, Voice.FIRST_PERSON),
    Rule(_comes_first, Voice.STATE),
    Rule(_ends_noun_phrase, None),
    Rule(otherwise, Voice.STATE),  # "Order cancelled."
)


# The verbs of a language that inflects.


def _after_aspect(verb: Cursor) -> bool:
    """A Chinese "already" precedes it: "已经 cancelled 了"."""
    return Role.ASPECT in verb.group


def _first_person_in_relative(verb: Cursor) -> bool:
    """It opens a relative clause in the first person: "El reembolso que hice llega mañana"."""
    return verb.role is Role.FIRST_PERSON_PAST and _describes_in_relative(verb)


def _describes_in_relative(verb: Cursor) -> bool:
    """It opens a relative clause, with no word of success: "Orders that were cancelled stay visible"."""
    return _opens_relative(verb) and Role.SUCCESS not in verb.group


def _opens_relative(verb: Cursor) -> bool:
    """It is the first verb of a relative clause: "Pick the card that worked"."""
    return verb.before_group is Role.RELATIVE and verb.scope.in_relative


def _managed_in_passive(verb: Cursor) -> bool:
    """A verb of achieving is in a passive group: "Your order is finally gotten cancelled"."""
    return _after_managed(verb) and _is_passive(verb)


def _after_managed(verb: Cursor) -> bool:
    """A verb of achieving precedes it: "I was able to cancel it"."""
    return Role.MANAGED in verb.group and Role.YOU not in verb.group


def _is_noun(verb: Cursor) -> bool:
    """It is a noun or an infinitive: "I received your cancellation"."""
    return verb.role is Role.NOUN


def _unaccented_reflexive(verb: Cursor) -> bool:
    """It lacks its accent, after a "se": "Ya se cancelo el pedido"."""
    return _is_unaccented(verb) and _is_reflexive(verb)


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
    """It may be a present, and the sentence is general: "Normalmente reembolsamos en 5 días"."""
    may_be_present = verb.role is Role.FIRST_PERSON_PAST_OR_PRESENT
    return may_be_present and verb.is_general and Role.ALREADY not in verb.group


def _first_person_form(verb: Cursor) -> bool:
    """Its ending says who did it: "Cancelé el pedido"."""
    return verb.role in (Role.FIRST_PERSON_PAST, Role.FIRST_PERSON_PAST_OR_PRESENT)


def _first_person_active(verb: Cursor) -> bool:
    """The agent is its subject: "I have cancelled it"."""
    return _after_first_person(verb) and not _is_passive(verb)


def _names_another_actor(verb: Cursor) -> bool:
    """Someone else did it: "It was cancelled by the airline"."""
    return Role.BY in verb.ahead(2)


def _after_there_is(verb: Cursor) -> bool:
    """It describes what is shown: "Here are cancelled orders"."""
    return Role.EXISTS in verb.group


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


def _user_succeeded(verb: Cursor) -> bool:
    """It congratulates the user: "You have successfully cancelled it"."""
    return _user_is_subject(verb) and Role.SUCCESS in verb.group


def _user_is_subject(verb: Cursor) -> bool:
    """The user did it: "You cancelled it"."""
    return Role.YOU in verb.group or Role.YOU_HAVE in verb.group


def _third_party_is_subject(verb: Cursor) -> bool:
    """A noun is its subject, and it has an object: "The bank has cancelled the card"."""
    if not _past_or_perfect(verb) or Role.SUCCESS in verb.clause_roles:
        return False
    return verb.before_group in THINGS and (verb.role_at(1) in OBJECTS or verb.role is Role.PAST)


def _past_or_perfect(verb: Cursor) -> bool:
    """It is an active past or perfect: "The refund has processed"."""
    return verb.role is Role.PAST or Role.HAVE in verb.group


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
    return Role.ARE in verb.group and not is_particular


_INFLECTED_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_after_aspect, _Inherited.FROM_SUBJECT),
    Rule(_first_person_in_relative, Voice.FIRST_PERSON),
    Rule(_describes_in_relative, None),
    Rule(_managed_in_passive, Voice.EVENT),
    Rule(_after_managed, Voice.FIRST_PERSON),
    Rule(_is_noun, None),
    Rule(_unaccented_reflexive, Voice.EVENT),
    Rule(_unaccented_first_person, Voice.FIRST_PERSON),
    Rule(_is_unaccented, None),
    Rule(_ends_implied_relative, None),
    Rule(_general_first_person, None),
    Rule(_first_person_form, Voice.FIRST_PERSON),
    Rule(_first_person_active, Voice.FIRST_PERSON),
    Rule(_names_another_actor, None),
    Rule(_after_there_is, None),
    Rule(_passive_event, Voice.EVENT),
    Rule(_passive_policy, None),
    Rule(_is_passive, Voice.STATE),
    Rule(_is_reflexive, Voice.EVENT),
    Rule(_user_succeeded, Voice.EVENT),
    Rule(_user_is_subject, None),
    Rule(_third_party_is_subject, None),
    Rule(_past_or_perfect, Voice.EVENT),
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


def _completes_its_object(verb: Cursor) -> bool:
    """It is a verb here, and a noun is its object: "I finished the refund"."""
    if not _precedes_noun(verb):
        return False
    if verb.scope.after_aspect or _after_first_person(verb):
        return True
    is_announced = Role.ALREADY in verb.group and verb.role_at(1) in DETERMINERS  # "Ya está listo tu pedido."
    return verb.role is Role.DONE and (_is_reflexive(verb) or is_announced)


def _precedes_noun(verb: Cursor) -> bool:
    """It is an adjective or an order: "Complete the form"."""
    following = verb.role_at(1)
    return following in NOUNS or following in THINGS or following in DETERMINERS


def _after_determiner(verb: Cursor) -> bool:
    """It is a noun here: "Revisa la lista"."""
    return verb.before_group in DETERMINERS and not verb.group


def _success_after_verb(verb: Cursor) -> bool:
    """It belongs to the verb before it, which is judged by itself: "It was cancelled successfully"."""
    return verb.role is Role.SUCCESS and verb.before_group in INFLECTED


_OUTCOME_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_modifies_next_word, None),
    Rule(_opens_relative, None),
    Rule(_completes_its_object, _Inherited.FROM_SUBJECT),
    Rule(_precedes_noun, None),
    Rule(_after_determiner, None),
    Rule(_states_policy, None),
    Rule(_success_after_verb, None),
    Rule(_after_first_person, Voice.FIRST_PERSON),
    Rule(otherwise, Voice.EVENT),  # "The refund went through."
)


# The verbs of a language that doesn't inflect. Only the words around them show the tense.


def _modifies_topic(verb: Cursor) -> bool:
    """It is part of a longer name: "已为您查询退款进度" (I looked up the refund's progress)."""
    return _next_role(verb) in (Role.TOPIC, Role.HABIT, Role.OTHER_VERB)


def _is_attribute(verb: Cursor) -> bool:
    """It describes a noun: "已取消的订单无法恢复" (a cancelled order can't be restored)."""
    if _next_role(verb) in OUTCOMES:
        return verb.role_at(2) is Role.ATTRIBUTIVE
    return _next_role(verb) is Role.ATTRIBUTIVE and verb.role_at(2) is not None


def _subject_of_modal(verb: Cursor) -> bool:
    """It is the subject of a modal or a negation: "退款需要三天" (a refund takes three days)."""
    return _next_role(verb) in (Role.MODAL, Role.NOT) and not verb.scope.after_aspect


def _describes_subject_of_modal(verb: Cursor) -> bool:
    """It describes such a subject: "已支付订单不能取消" (paid orders can't be cancelled)."""
    precedes_modal = _next_role(verb) is Role.RECORD and verb.role_at(2) in (Role.MODAL, Role.NOT)
    return precedes_modal and not verb.scope.first_person


def _names_a_status(verb: Cursor) -> bool:
    """It names the state that something is in: "您的卡现在是冻结状态" (your card is in the frozen state)."""
    if verb.mark_at(-1) is not Mark.COPULA or verb.mark_at(1) is not Mark.STATUS:
        return False
    ends_clause = verb.role_at(2) in (None, Role.ADVERB, Role.COMPLETED)
    return ends_clause and not verb.is_general and not _is_marked_complete(verb)


def _lacks_completion(verb: Cursor) -> bool:
    """No word says that it is complete: "我帮您取消" (I'll cancel it for you)."""
    return not (_is_marked_complete(verb) or _is_completed_later(verb))


def _in_first_person_scope(verb: Cursor) -> bool:
    """The agent did it: "已为您取消" (I have cancelled it for you)."""
    return verb.scope.first_person


def _clause_names_another_actor(verb: Cursor) -> bool:
    """Someone else did it: "订单已被商家取消" (the seller has cancelled the order)."""
    return Role.BY in verb.clause_roles


def _clause_opens_with_user(verb: Cursor) -> bool:
    """The user did it: "您已取消订单" (you have cancelled the order)."""
    if verb.clause.roles[0] is not Role.YOU or Role.SUCCESS in verb.clause_roles:
        return False
    return verb.clause.role_at(1) in (Role.ASPECT, Role.EARLIER, Role.UNINFLECTED)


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
    has_goal_word = verb.mark_at(1) in (Mark.GOAL, Mark.RESULT, Mark.COPULA)
    has_goal = has_goal_word or verb.role_at(1) in (Role.PREPOSITION, Role.NUMBER)
    rest = verb.ahead(_COMPLEMENT_REACH)
    if not has_goal or Role.SELF not in verb.group or Role.COMPLETED not in rest:
        return False
    length = rest.index(Role.COMPLETED)
    return _COMPLEMENT.issuperset(rest[:length]) and not _leads_to_consequence(verb, length)


_UNINFLECTED_RULES: _VoiceRules = (
    *_TAKEN_BACK_RULES,
    Rule(_modifies_topic, None),
    Rule(_is_attribute, None),
    Rule(_subject_of_modal, None),
    Rule(_describes_subject_of_modal, None),
    Rule(_names_a_status, Voice.STATE),
    Rule(_lacks_completion, None),
    Rule(_in_first_person_scope, Voice.FIRST_PERSON),
    Rule(_clause_names_another_actor, None),
    Rule(_clause_opens_with_user, None),
    Rule(otherwise, Voice.EVENT),  # 订单已取消.
)
