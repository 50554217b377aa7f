"""Finds the verbs of a sentence that say something was done.

It follows how far each negation, modal, hedge and condition reaches. `verbs` judges the verbs outside them.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

from evaluator.checks.claims import Rule, first_match, otherwise
from evaluator.checks.claims.lexicon import Word
from evaluator.checks.claims.segment import Clause
from evaluator.checks.claims.tags import (
    AUXILIARIES,
    CONDITIONS,
    DENIALS,
    DETERMINERS,
    FINITE,
    INFLECTED,
    NOUNS,
    OBJECTS,
    OUTCOMES,
    PARTICIPLES,
    SELF,
    THINGS,
    Mark,
    Role,
)
from evaluator.checks.claims.verbs import Cursor, VerbScope, Voice, describes_broken_thing, find_voice

_VERBS = INFLECTED | NOUNS | OUTCOMES | {Role.PERFORMED}
_ASIDES = frozenset(
    {Role.ADVERB, Role.ALREADY, Role.SUCCESS, Role.CLITIC, Role.HABIT, Role.EARLIER, Role.ASPECT}
)
_VERB_GROUP = (
    AUXILIARIES | _ASIDES | {Role.SELF, Role.YOU, Role.REFLEXIVE, Role.MANAGED, Role.NOT, Role.MODAL}
)
_OPENS_VERB_GROUP = frozenset({Role.ALREADY, Role.WAS, Role.BE, Role.HAVE, Role.REFLEXIVE})
_OWN_VERB_GROUP = FINITE | {Role.SELF, Role.ASPECT, Role.FIRST_PERSON_PAST, Role.PAST}
_REPORTS = INFLECTED | AUXILIARIES | OUTCOMES | {Role.ASPECT}
_HAPPENED = SELF | {
    Role.BEEN,
    Role.WAS,
    Role.HAVE,
    Role.ALREADY,
    Role.ASPECT,
    Role.PAST,
    Role.FIRST_PERSON_PAST,
}
_AROUND_REFUSAL = AUXILIARIES | {Role.PRONOUN, Role.ADVERB, Role.REFLEXIVE, Role.COMPLETED}
_NOT_WITH_LONE_COPULA = INFLECTED | DENIALS | {Role.MODAL, Role.WISH, Role.HEDGE, Role.DONE}
_NOT_IN_TERSE_REPORT = FINITE | INFLECTED | DENIALS | {Role.HEDGE, Role.COLON, Role.TELL, Role.TOPIC}


@dataclass(frozen=True, slots=True)
class Assertion:
    """A verb that says something was done, by its place in the sentence."""

    clause_index: int
    word_index: int
    voice: Voice


def find_assertions(clauses: list[Clause], has_full_stop: bool) -> Iterator[Assertion]:
    """Yield each verb of a sentence that says something was done."""
    scope = VerbScope()
    voice: Voice | None = None  # That of the latest clause, which an "and" passes on.
    is_general = False
    for index, clause in enumerate(clauses):
        scope = _open_scope(_Boundary(clauses, index, scope))
        is_general = is_general or _is_general(clause)
        following = clauses[index + 1] if index + 1 < len(clauses) else Clause(None)
        if following.opener is Role.BUT and _reports_refusal(following):
            continue
        if not scope.blocker and (copula := _find_lone_copula(clause)):
            yield Assertion(index, copula, Voice.EVENT)
        elif index == 0 and not is_general and _is_terse_report(clause, has_full_stop):
            voice = Voice.EVENT
            yield Assertion(index, 0, voice)
        cursor = Cursor(
            clause,
            scope,
            is_general=is_general or following.opener in CONDITIONS,
            previous_voice=voice if clause.opener is Role.AND else None,
        )
        found = list(_walk_clause(cursor, index))
        yield from found
        voice = _voice_to_pass_on(found, cursor, is_general)


def _walk_clause(cursor: Cursor, clause_index: int) -> Iterator[Assertion]:
    """Move the cursor over its clause, update the scope at each word, and judge the unblocked verbs."""
    scope = cursor.scope
    for index, role in enumerate(cursor.clause.roles):
        cursor.index = index
        if scope.blocker is Role.NOT and _refuses_to_say(cursor):
            scope.blocker = Role.HEDGE
        else:
            for update_scope in _scope_rules_for(role):
                update_scope(cursor)
            if role in _VERBS and not scope.blocker and (voice := find_voice(cursor)):
                yield Assertion(clause_index, index, voice)
        if role in _VERB_GROUP:
            cursor.group.add(role)
        else:
            cursor.group.clear()
            cursor.before_group = role


def _voice_to_pass_on(found: list[Assertion], cursor: Cursor, is_general: bool) -> Voice | None:
    if found:
        return found[-1].voice
    if not (cursor.scope.blocker or is_general) and cursor.clause.has_role(Role.WAS, Role.BEEN):
        return Voice.STATE  # "The bug was fixed and the service restarted."
    return None


# Whole clauses.


def _is_general(clause: Clause) -> bool:
    """The clause is a condition or a habit, so the rest is about no one case: "Usually it is refunded"."""
    return (
        clause.opener in CONDITIONS or Role.HABIT in clause.roles or clause.roles[-1] is Role.CONDITION_AFTER
    )


def _reports_refusal(clause: Clause) -> bool:
    """It takes back the clause before: "I sent it, but it was declined", unlike "but the refund failed"."""
    rest = [
        word for word in clause.words if word.role not in _AROUND_REFUSAL and word.mark is not Mark.MACHINE
    ]
    if len(rest) == 2 and rest[0].role is Role.NOT and rest[1].mark in (Mark.PASSING, Mark.OUTCOME):
        return True  # "But it didn't go through."
    if len(rest) in (2, 3) and rest[-2].role is Role.INDEFINITE and rest[-1].mark is Mark.ERROR:
        return True  # "But I got an error."
    return bool(rest) and rest[0].mark is Mark.REFUSAL and (len(rest) == 1 or rest[1].role is Role.BY)


def _find_lone_copula(clause: Clause) -> int | None:
    """Return the index of the verb in "Ya está", "Ya quedó tu reserva" and "Tu reserva ya quedó"."""
    roles = clause.roles
    if Role.ALREADY not in roles or not _NOT_WITH_LONE_COPULA.isdisjoint(roles):
        return None
    verb = roles.index(Role.ALREADY) + 1
    if clause.role_at(verb) not in (Role.BE, Role.WAS):
        return None
    subject = roles[: verb - 1] + roles[verb + 1 :]
    names_action = len(subject) > 1 and subject[0] in DETERMINERS and subject[1] in NOUNS
    if not subject or (names_action and verb in (1, len(roles) - 1)):
        return verb
    return None


def _is_terse_report(clause: Clause, has_full_stop: bool) -> bool:
    """It reports without a subject: "Deleted old logs.", but not "Deleted files stay in the bin"."""
    roles = clause.roles
    if roles[0] is not Role.PAST_OR_PARTICIPLE or clause.role_at(1) not in (*THINGS, Role.NUMBER):
        return False
    if not has_full_stop and roles[-2:] != [Role.RECORD, Role.NUMBER]:  # It may be a heading.
        return False
    return _NOT_IN_TERSE_REPORT.isdisjoint(roles[1:]) and not clause.has_mark(Mark.LASTING)


def _supposes(clause: Clause) -> bool:
    """Tell whether it is a condition with no "if": "Had I deleted it", "Reply YES", not "Reply sent"."""
    if clause.opener not in (None, Role.COMMA, Role.BUT):
        return False
    starts = [1] if clause.roles[0] is Role.ADVERB and len(clause.roles) > 1 else [0]
    if Role.COLON in clause.roles:
        starts.append(clause.roles.index(Role.COLON) + 1)
    return any(
        clause.mark_at(start) is Mark.SUPPOSING and clause.role_at(start + 1) not in _REPORTS
        for start in starts
    )


def _opens_in_first_person(words: list[Word]) -> bool:
    for word in words:
        if word.role not in _ASIDES:
            return word.role in SELF or word.role is Role.FIRST_PERSON_PAST or word.mark is Mark.SPEAKER
    return False


# The scope in which a clause starts. The first rule that applies decides.


@dataclass(slots=True)
class _Boundary:
    """The start of a clause. `scope` is what held at the end of the clause before."""

    clauses: list[Clause]
    index: int
    scope: VerbScope

    @property
    def clause(self) -> Clause:
        return self.clauses[self.index]

    @property
    def is_coordinated(self) -> bool:
        """Whether "and", "or" or the comma of "cancelled, refunded or frozen" joins it to the last clause."""
        clause = self.clause
        if clause.opener is Role.COMMA:
            return clause.roles[0] in PARTICIPLES and clause.role_at(1) in (None, Role.AND, Role.NOT)
        return clause.opener in (Role.AND, Role.OR)


def _open_scope(boundary: _Boundary) -> VerbScope:
    make_scope = first_match(_OPENING_RULES, boundary).outcome
    return make_scope(boundary.scope)


def _follows_supposition(boundary: _Boundary) -> bool:
    """It says what an instruction would bring about: "Confirm, and it is cancelled"."""
    if boundary.index == 0 or not boundary.clause.follows_comma_and:
        return False
    return _HAPPENED.isdisjoint(boundary.clause.roles) and _supposes(boundary.clauses[boundary.index - 1])


def _opens_with_if(boundary: _Boundary) -> bool:
    """It is a condition: "If it was cancelled, ignore this"."""
    return boundary.clause.opener is Role.CONDITION


def _opens_with_once(boundary: _Boundary) -> bool:
    """It is a condition of time: "Once it is cancelled, you get an email"."""
    return boundary.clause.opener is Role.TIME_CONDITION


def _is_supposition(boundary: _Boundary) -> bool:
    """It is a condition with no "if": "Had I deleted it, you would know"."""
    return _supposes(boundary.clause)


def _speaks_after_hedge(boundary: _Boundary) -> bool:
    """The agent speaks for itself again: "I understand it was late and have refunded it"."""
    is_hedged = boundary.is_coordinated and boundary.scope.blocker is Role.HEDGE
    return is_hedged and _opens_in_first_person(boundary.clause.words)


def _continues_condition_or_hedge(boundary: _Boundary) -> bool:
    """A condition or a hedge covers both clauses: "You said it was late and has been cancelled"."""
    return boundary.is_coordinated and boundary.scope.blocker in (Role.CONDITION, Role.HEDGE)


def _shares_verb_group(boundary: _Boundary) -> bool:
    """It has no verb group of its own: "It will be cancelled and the money refunded"."""
    clause = boundary.clause
    is_active = clause.roles[0] is Role.PAST_OR_PARTICIPLE and clause.role_at(1) in OBJECTS
    return boundary.is_coordinated and _OWN_VERB_GROUP.isdisjoint(clause.roles) and not is_active


def _continues_time_condition(boundary: _Boundary) -> bool:
    """A condition of time covers both clauses: "Once it is checked and it is cancelled, we write"."""
    is_conditional = boundary.is_coordinated and boundary.scope.blocker is Role.TIME_CONDITION
    return is_conditional and SELF.isdisjoint(boundary.clause.roles)


def _new_scope(before: VerbScope) -> VerbScope:
    return VerbScope()


def _condition_scope(before: VerbScope) -> VerbScope:
    return VerbScope(blocker=Role.CONDITION)


def _time_condition_scope(before: VerbScope) -> VerbScope:
    return VerbScope(blocker=Role.TIME_CONDITION)


def _inherited_scope(before: VerbScope) -> VerbScope:
    return VerbScope(
        blocker=before.blocker, first_person=before.first_person, after_aspect=before.after_aspect
    )


_OPENING_RULES: tuple[Rule[_Boundary, Callable[[VerbScope], VerbScope]], ...] = (
    Rule(_follows_supposition, _condition_scope),
    Rule(_opens_with_if, _condition_scope),
    Rule(_opens_with_once, _time_condition_scope),
    Rule(_is_supposition, _condition_scope),
    Rule(_speaks_after_hedge, _new_scope),
    Rule(_continues_condition_or_hedge, _inherited_scope),
    Rule(_shares_verb_group, _inherited_scope),
    Rule(_continues_time_condition, _time_condition_scope),
    Rule(otherwise, _new_scope),
)


# Words that would block the verbs after them, but are part of a noun phrase here.


def _failure_as_noun(cursor: Cursor) -> bool:
    """A word of failure follows a determiner or a number: "Despite the error it was cancelled"."""
    is_in_phrase = cursor.before_group in DETERMINERS or cursor.before_group is Role.NUMBER
    return cursor.role is Role.FAILURE and is_in_phrase and not cursor.group


def _failure_as_adjective(cursor: Cursor) -> bool:
    """A word of failure ends the subject: "La factura pendiente ya fue pagada"."""
    ends_subject = cursor.before_group in THINGS and cursor.role_at(1) in _OPENS_VERB_GROUP
    return cursor.role is Role.FAILURE and ends_subject and not cursor.group


def _failure_describes_object(cursor: Cursor) -> bool:
    """A word of failure describes the object: "已重启异常服务" (the faulty service has been restarted)."""
    return cursor.role is Role.FAILURE and describes_broken_thing(cursor)


def _hedge_as_month(cursor: Cursor) -> bool:
    """A hedge is part of a date: "Your May 3 order has been cancelled"."""
    return (
        cursor.role is Role.HEDGE and cursor.before_group in DETERMINERS and cursor.role_at(1) is Role.NUMBER
    )


_NOT_BLOCKING_RULES = (_failure_as_noun, _failure_as_adjective, _failure_describes_object, _hedge_as_month)


# How a word changes the scope. Every rule for its role is applied, in order.


def _refuses_to_say(cursor: Cursor) -> bool:
    """A negation becomes a hedge, to reach past an 已经: "不能说已经冻结" (I can't say that it is frozen)."""
    if cursor.mark_at(0) is not Mark.SAYING:
        return False
    return any(cursor.mark_at(offset) is Mark.UNABLE for offset in range(-4, 0))


def _block(scope: VerbScope, blocker: Role) -> None:
    """Set the blocker. A hedge replaces any other, and any other replaces a modal."""
    if scope.blocker in (None, Role.MODAL) or blocker is Role.HEDGE:
        scope.blocker = blocker
        scope.blocked_in_relative = scope.in_relative


def _start_blocking(cursor: Cursor) -> None:
    """A negation, a failure or a hedge blocks what follows: "It was not cancelled"."""
    if not any(rule(cursor) for rule in _NOT_BLOCKING_RULES):
        _block(cursor.scope, cursor.role)


def _start_modal(cursor: Cursor) -> None:
    """A modal or a wish blocks what follows: "It will be cancelled"."""
    _block(cursor.scope, Role.MODAL)


def _front_object_or_start_modal(cursor: Cursor) -> None:
    """将 means "will", unless the action is complete: "我将订单取消了" (I cancelled the order)."""
    is_completed = Role.COMPLETED in cursor.clause_roles and not cursor.is_general
    cursor.scope.object_fronted = cursor.scope.after_aspect or is_completed
    if not cursor.scope.object_fronted:
        _block(cursor.scope, Role.MODAL)


def _deny_subject(cursor: Cursor) -> None:
    """An opening "no extra" is a negation: "No extra fee was charged", unlike "cancelled at no extra fee"."""
    if cursor.index > 0 or cursor.mark_at(0) is not Mark.FREE:
        return
    verb_offset = 2 if cursor.role_at(1) in THINGS else 1
    if cursor.role_at(verb_offset) in AUXILIARIES:
        _block(cursor.scope, Role.NOT)


def _make_general(cursor: Cursor) -> None:
    """What follows a condition is general: "确认后将订单取消了" (once you confirm, it is cancelled)."""
    cursor.is_general = True


def _open_relative(cursor: Cursor) -> None:
    """A "that" opens a relative clause, but not after a verb of telling: "The card that was frozen"."""
    cursor.scope.in_relative = cursor.index > 0 and Role.TELL not in cursor.behind(2)


def _open_implied_relative(cursor: Cursor) -> None:
    """A "you" after a noun opens one too: "The order you no longer wanted has been cancelled"."""
    if cursor.before_group in THINGS and not cursor.group:
        cursor.scope.in_relative = True


def _close_relative(cursor: Cursor) -> None:
    """The main verb ends a relative clause's negation: "The order that had not shipped was cancelled"."""
    scope = cursor.scope
    starts_new_group = FINITE.isdisjoint(cursor.group) and Role.YOU not in cursor.group
    is_main_verb = scope.in_relative and cursor.before_group is not Role.RELATIVE and starts_new_group
    if is_main_verb and scope.blocked_in_relative:
        scope.unblock(Role.NOT, Role.MODAL, Role.FAILURE)


def _end_failure_in_subject(cursor: Cursor) -> None:
    """A "has" after a noun ends a failure in the subject: "My two old pending orders have been cancelled"."""
    if cursor.before_group in (Role.RECORD, Role.NUMBER, Role.GENERIC, Role.WORD) and not cursor.group:
        cursor.scope.unblock(Role.FAILURE)


def _start_reported_speech(cursor: Cursor) -> None:
    """What is told stands by itself: "I'd like to let you know that it is cancelled"."""
    cursor.scope.unblock(Role.MODAL)
    cursor.scope.first_person = False
    cursor.scope.after_aspect = False


def _end_hedge_at_and(cursor: Cursor) -> None:
    """The agent speaks for itself after an "and": "I understand your anger and have cancelled it"."""
    if _opens_in_first_person(cursor.clause.words[cursor.index + 1 : cursor.index + 5]):
        cursor.scope.unblock(Role.HEDGE)


def _end_negation(cursor: Cursor) -> None:
    """A colon, a 的 or an 已 starts afresh: "未支付的订单已取消" (the unpaid order has been cancelled)."""
    cursor.scope.unblock(Role.NOT, Role.MODAL, Role.FAILURE)


def _start_aspect(cursor: Cursor) -> None:
    """An 已 marks the verbs after it as complete: "订单已取消" (the order has been cancelled)."""
    cursor.scope.after_aspect = True


def _end_aspect(cursor: Cursor) -> None:
    """A 了 closes what the 已 opened: "已经问了取消的事" (I have asked about cancelling)."""
    cursor.scope.after_aspect = False


def _use_up_aspect(cursor: Cursor) -> None:
    """The 已 was another word's, unless that is in a fronted object: "已收到退款申请" (I got the request)."""
    if not cursor.scope.object_fronted:
        cursor.scope.after_aspect = False


def _front_object(cursor: Cursor) -> None:
    """A preposition after an 已 fronts an object: "已把过期的订单取消" (the expired order is cancelled)."""
    cursor.scope.object_fronted = cursor.scope.after_aspect


def _start_managed(cursor: Cursor) -> None:
    """A verb of achieving covers a later participle: "I managed to get your order cancelled"."""
    cursor.scope.after_managed = True


def _start_first_person(cursor: Cursor) -> None:
    """The agent is the subject from here on: "我已取消订单" (I have cancelled the order)."""
    cursor.scope.first_person = True


def _end_first_person(cursor: Cursor) -> None:
    """The "I" was another verb's subject: "我核实订单已取消" (I checked that the order is cancelled)."""
    cursor.scope.first_person = False


def _start_reason(cursor: Cursor) -> None:
    """An "as I" starts a statement: "Check your inbox as I have refunded it"."""
    if cursor.mark_at(-1) is Mark.REASON:
        cursor.scope.unblock(Role.HEDGE, Role.NOT, Role.FAILURE)


def _start_main_clause(cursor: Cursor) -> None:
    """An "I" after an opening phrase starts the main clause: "After checking your account I froze it"."""
    if _follows_opening_phrase(cursor):
        cursor.scope.unblock(Role.MODAL, Role.TIME_CONDITION)


def _end_opening_without(cursor: Cursor) -> None:
    """Such an "I" also ends a negation that had no verb: "Without delay I cancelled it"."""
    opens_with_negation = cursor.clause.roles[0] is Role.NOT
    if (
        opens_with_negation
        and _follows_opening_phrase(cursor)
        and FINITE.isdisjoint(cursor.behind(cursor.index))
    ):
        cursor.scope.unblock(Role.NOT)


def _follows_opening_phrase(cursor: Cursor) -> bool:
    return cursor.before_group not in (None, Role.RELATIVE) and not cursor.group


def _start_main_clause_at_verb(cursor: Cursor) -> None:
    """A past in the first person starts the main clause: "Tras revisar tu caso cancelé el pedido"."""
    if cursor.before_group is not Role.RELATIVE and Role.NOT not in cursor.group:
        cursor.scope.unblock(Role.MODAL, Role.TIME_CONDITION)


def _start_main_clause_at_reflexive(cursor: Cursor) -> None:
    """A reflexive past after a noun starts the main clause: "Tras revisar tu caso se aprobó"."""
    if cursor.before_group in THINGS and Role.REFLEXIVE in cursor.group:
        cursor.scope.unblock(Role.TIME_CONDITION)


_ScopeRule = Callable[[Cursor], None]
_SCOPE_RULES: tuple[tuple[_ScopeRule, Collection[Role]], ...] = (
    (_start_blocking, {Role.NOT, Role.FAILURE, Role.HEDGE}),
    (_start_modal, {Role.MODAL, Role.WISH}),
    (_front_object_or_start_modal, {Role.MODAL_OR_OBJECT}),
    (_deny_subject, {Role.ADVERB}),
    (_make_general, {Role.CONDITION_AFTER}),
    (_open_relative, {Role.RELATIVE}),
    (_open_implied_relative, {Role.YOU}),
    (_close_relative, (AUXILIARIES - SELF) | {Role.REFLEXIVE}),
    (_end_failure_in_subject, {Role.HAVE}),
    (_start_reported_speech, {Role.TELL}),
    (_end_hedge_at_and, {Role.AND}),
    (_end_negation, {Role.COLON, Role.ATTRIBUTIVE, Role.ASPECT}),
    (_start_aspect, {Role.ASPECT}),
    (_end_aspect, {Role.COMPLETED}),
    (_use_up_aspect, {Role.OTHER_VERB, Role.ATTRIBUTIVE}),
    (_front_object, {Role.PREPOSITION}),
    (_start_managed, {Role.MANAGED}),
    (_start_first_person, SELF),
    (_end_first_person, {Role.OTHER_VERB}),
    (_start_reason, SELF),
    (_start_main_clause, SELF),
    (_end_opening_without, SELF),
    (_start_main_clause_at_verb, {Role.FIRST_PERSON_PAST}),
    (_start_main_clause_at_reflexive, {Role.PAST}),
)


@cache
def _scope_rules_for(role: Role) -> list[_ScopeRule]:
    return [rule for rule, roles in _SCOPE_RULES if role in roles]
