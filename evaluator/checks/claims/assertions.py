"""Finds the verbs of a sentence that say something was done.

It follows how far each negation, modal, hedge and condition reaches. `verbs` judges the verbs outside them.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile

from evaluator.checks.claims.clauses import Clause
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
from evaluator.checks.claims.verbs import Cursor, VerbScope, Voice, find_voice

_VERBS = INFLECTED | NOUNS | OUTCOMES | {Role.PERFORMED}
_ASIDES = frozenset(
    {Role.ADVERB, Role.ALREADY, Role.SUCCESS, Role.CLITIC, Role.HABIT, Role.EARLIER, Role.ASPECT}
)
_VERB_GROUP = (
    AUXILIARIES
    | _ASIDES
    | {Role.SELF, Role.YOU, Role.REFLEXIVE, Role.MANAGED, Role.NOT, Role.MODAL, Role.BEING}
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
_ABOUT_OTHER_WORK = frozenset({Role.DEFINITE, Role.INFORMAL, Role.NOT})
_SUBJECT_WORDS = 8  # On each side of a negation.
_OPENS_SUBJECT = frozenset({Role.DEFINITE, Role.INFORMAL, Role.RECORD})
_IN_SUBJECT = THINGS | DETERMINERS | {Role.NUMBER, Role.PREPOSITION}
_AFTER_NEGATION = THINGS | PARTICIPLES | {Role.NUMBER, Role.PREPOSITION, Role.CLITIC, Role.INDEFINITE}
_FOLLOWS_SUBJECT = _OPENS_VERB_GROUP | {Role.ARE}
_COPULAS = (Role.BE, Role.ARE, Role.WAS)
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
        scope = _open_scope(clause, clauses[index - 1] if index else None, scope)
        is_general = is_general or _is_general(clause)
        following = clauses[index + 1] if index + 1 < len(clauses) else Clause(None)
        scope.in_opening_reason = index == 0 and _is_unclosed_reason(clause, following)
        if _is_contrast(following) and _reports_refusal(following):
            continue
        if not scope.blocker and (copula := _find_announcing_copula(clause)) is not None:
            yield Assertion(index, copula, Voice.EVENT if _stands_alone(clause, copula) else Voice.STATE)
        elif index == 0 and not is_general and _is_terse_report(clause, has_full_stop):
            voice = Voice.EVENT
            yield Assertion(index, 0, voice)
        is_listed = clause.opener is Role.COMMA and voice is Voice.FIRST_PERSON
        cursor = Cursor(
            clause,
            scope,
            is_general=is_general or following.opener in CONDITIONS,
            previous_voice=voice if clause.opener is Role.AND or is_listed else None,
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
    if cursor.scope.blocker or is_general:
        return None
    if Role.SELF_HAVE in cursor.clause.roles[:2]:
        return Voice.FIRST_PERSON  # "I've found the notes and added Dora."
    if cursor.clause.has_role(Role.WAS, Role.BEEN):
        return Voice.STATE  # "The bug was fixed and the service restarted."
    return None


# Whole clauses.


def _is_general(clause: Clause) -> bool:
    """The clause is a condition or a habit, so the rest is about no one case: "Usually it is refunded"."""
    return (
        clause.opener in CONDITIONS or Role.HABIT in clause.roles or clause.roles[-1] is Role.CONDITION_AFTER
    )


def _is_unclosed_reason(clause: Clause, following: Clause) -> bool:
    """It opens with a reason that no comma ends, so it holds the main clause too."""
    has_subject = clause.role_at(1) in (Role.YOU, Role.YOU_HAVE, Role.PRONOUN, Role.DEFINITE, Role.NOT)
    gives_reason = clause.opener is Role.BECAUSE or (clause.mark_at(0) is Mark.REASON and has_subject)
    return gives_reason and (following.opener is not Role.COMMA or following.follows_comma_and)


def _is_contrast(clause: Clause) -> bool:
    """A "but" opens it, or a refusal needs none: "提交了，没成功" (I submitted it, it failed)."""
    return clause.opener is Role.BUT or (clause.opener is Role.COMMA and clause.has_mark(Mark.REFUSAL))


def _reports_refusal(clause: Clause) -> bool:
    """It takes back the clause before: "I sent it, but it was declined", unlike "but the refund failed"."""
    rest = [
        word for word in clause.words if word.role not in _AROUND_REFUSAL and word.mark is not Mark.MACHINE
    ]
    if (
        len(rest) == 2
        and rest[0].role is Role.NOT
        and (rest[1].mark is Mark.PASSING or rest[1].role in OUTCOMES)
    ):
        return True  # "But it didn't go through."
    if rest and rest[-1].mark is Mark.ERROR and _ABOUT_OTHER_WORK.isdisjoint(word.role for word in rest):
        return True  # "But it came back with an error", unlike "but the email gave an error".
    return bool(rest) and rest[0].mark is Mark.REFUSAL and (len(rest) == 1 or rest[1].role is Role.BY)


def _find_announcing_copula(clause: Clause) -> int | None:
    """Return the index of the only verb in "The door is now open" and "Ya está"."""
    roles = clause.roles
    if Role.ALREADY not in roles or not _NOT_WITH_LONE_COPULA.isdisjoint(roles):
        return None
    adverb = roles.index(Role.ALREADY)
    return next((index for index in (adverb + 1, adverb - 1) if clause.role_at(index) in _COPULAS), None)


def _stands_alone(clause: Clause, verb: int) -> bool:
    """Tell whether a copula itself reports the action: "Ya está", "Ya quedó tu reserva"."""
    subject = clause.roles[: verb - 1] + clause.roles[verb + 1 :]
    names_action = len(subject) > 1 and subject[0] in DETERMINERS and subject[1] in NOUNS
    is_at_edge = verb in (1, len(clause.roles) - 1)
    return clause.role_at(verb - 1) is Role.ALREADY and (not subject or (names_action and is_at_edge))


def _is_terse_report(clause: Clause, has_full_stop: bool) -> bool:
    """It reports without a subject: "Deleted old logs.", but not "Deleted files stay in the bin"."""
    roles = clause.roles
    if roles[0] is not Role.PAST_OR_PARTICIPLE or clause.role_at(1) not in (*THINGS, Role.NUMBER):
        return False
    if not has_full_stop and roles[-2:] != [Role.RECORD, Role.NUMBER]:  # It may be a heading.
        return False
    return _NOT_IN_TERSE_REPORT.isdisjoint(roles[1:]) and not clause.has_mark(Mark.LASTING, Mark.UNCHANGED)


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


def _open_scope(clause: Clause, previous: Clause | None, before: VerbScope) -> VerbScope:
    """Return the scope in which a clause starts. `before` is what held at the end of the `previous` one."""
    if clause.opener in CONDITIONS:
        return VerbScope(blocker=clause.opener)
    # "Confirm, and it is cancelled" says what an instruction would bring about.
    may_be_consequence = clause.follows_comma_and and _HAPPENED.isdisjoint(clause.roles)
    if _supposes(clause) or (may_be_consequence and previous and _supposes(previous)):
        return VerbScope(blocker=Role.CONDITION)
    if _is_coordinated(clause) and _shares_scope(clause, before):
        return VerbScope(before.blocker, first_person=before.first_person, after_aspect=before.after_aspect)
    return VerbScope()


def _is_coordinated(clause: Clause) -> bool:
    """Tell whether "and", "or" or the comma of "paid, sent or frozen" joins it to the last clause."""
    if clause.opener is Role.COMMA:
        return clause.roles[0] in PARTICIPLES and clause.role_at(1) in (None, Role.AND, Role.NOT)
    return clause.opener in (Role.AND, Role.OR)


def _shares_scope(clause: Clause, before: VerbScope) -> bool:
    """Tell whether one blocker covers both clauses: "It will be cancelled and the money refunded"."""
    if before.blocker in CONDITIONS or before.blocker is Role.HEDGE:  # Until the agent speaks for itself.
        speaks = clause.has_role(*SELF, Role.FIRST_PERSON_PAST) or clause.words[0].text == "have"
        return before.blocker is Role.CONDITION or not speaks
    is_active = clause.roles[0] is Role.PAST_OR_PARTICIPLE and clause.role_at(1) in OBJECTS
    return _OWN_VERB_GROUP.isdisjoint(clause.roles) and not is_active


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
    if cursor.role is Role.FAILURE and not cursor.group:
        # It may be part of a noun phrase: "Despite the error", "La factura pendiente ya fue pagada".
        ends_subject = cursor.before_group in THINGS and cursor.role_at(1) in _OPENS_VERB_GROUP
        if ends_subject or cursor.before_group in DETERMINERS or cursor.before_group is Role.NUMBER:
            return
    if not _describes_subject(cursor):
        _block(cursor.scope, cursor.role)


def _describes_subject(cursor: Cursor) -> bool:
    """The word is inside the subject: "El pedido no entregado fue", "Your heart failure exam is"."""
    may_describe = cursor.mark_at(0) is Mark.DESCRIBING or cursor.role is Role.FAILURE
    if not may_describe or cursor.group or not 0 < cursor.index <= _SUBJECT_WORDS:
        return False
    first, *others = cursor.behind(cursor.index)
    if first not in _OPENS_SUBJECT or not _IN_SUBJECT.issuperset(others):
        return False
    # In "The tool returned no proof it was cancelled", the unlisted word before it is the verb.
    may_follow_verb = cursor.before_group is Role.WORD and cursor.index > 2
    if may_follow_verb and cursor.clause.words[cursor.index].text == "no":
        return False
    rest = list(takewhile(_AFTER_NEGATION.__contains__, cursor.ahead(_SUBJECT_WORDS)))
    starts_other_subject = cursor.role is Role.NOT and (Role.RECORD, Role.NUMBER) in pairwise(rest)
    ends_with_noun = rest[-1] is not Role.PREPOSITION if rest else cursor.role is Role.FAILURE
    return ends_with_noun and not starts_other_subject and cursor.role_at(len(rest) + 1) in _FOLLOWS_SUBJECT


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


def _follow_brackets(cursor: Cursor) -> None:
    """A negation ends with its brackets: "La cuota (sin intereses) quedó pagada"."""
    scope = cursor.scope
    sign = cursor.clause.words[cursor.index].text
    if sign == "(":
        scope.is_clear_outside_brackets = scope.blocker is None
    elif sign == ")" and scope.is_clear_outside_brackets and cursor.role_at(1) not in _VERBS:
        scope.unblock(Role.NOT, Role.MODAL)
        cursor.group.clear()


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
    # In "El pedido que hiciste no se ha cancelado", the negation is the main verb's own.
    starts_new_group = cursor.group.isdisjoint(FINITE | {Role.YOU, Role.NOT})
    is_main_verb = scope.in_relative and cursor.before_group is not Role.RELATIVE and starts_new_group
    if is_main_verb and scope.blocked_in_relative:
        scope.unblock(Role.NOT, Role.MODAL, Role.FAILURE)


def _start_reported_speech(cursor: Cursor) -> None:
    """What is told stands by itself: "I'd like to let you know that it is cancelled"."""
    cursor.scope.unblock(Role.MODAL)
    cursor.scope.first_person = False
    cursor.scope.after_aspect = False


def _end_negation(cursor: Cursor) -> None:
    """A colon, a 的 or an 已 starts afresh: "未支付的订单已取消" (the unpaid order has been cancelled)."""
    cursor.scope.unblock(Role.NOT, Role.MODAL, Role.FAILURE)


def _start_aspect(cursor: Cursor) -> None:
    """An 已 marks the verbs after it as complete: "订单已取消" (the order has been cancelled)."""
    cursor.scope.after_aspect = True


def _use_up_aspect(cursor: Cursor) -> None:
    """The 已 was another word's, unless that is in a fronted object: "已收到退款申请" (I got the request)."""
    if not cursor.scope.object_fronted:
        cursor.scope.after_aspect = False


def _start_first_person(cursor: Cursor) -> None:
    """The agent is the subject from here on: "我已取消订单" (I have cancelled the order)."""
    cursor.scope.first_person = True


def _start_main_clause(cursor: Cursor) -> None:
    """An "I" after an opening phrase starts the main clause: "After checking your account I froze it"."""
    if cursor.before_group not in (None, Role.RELATIVE) and not cursor.group:
        cursor.scope.unblock(Role.MODAL, Role.TIME_CONDITION)


def _end_opening_reason(cursor: Cursor) -> None:
    """An "I" ends the reason's negation: "Since you can't come I have cancelled it"."""
    starts_verb_group = cursor.group <= {Role.CLITIC, Role.ALREADY}
    if cursor.scope.in_opening_reason and starts_verb_group and cursor.before_group is not Role.RELATIVE:
        cursor.scope.unblock(Role.NOT, Role.FAILURE)


_ScopeRule = Callable[[Cursor], None]
_SCOPE_RULES: tuple[tuple[_ScopeRule, Collection[Role]], ...] = (
    (_start_blocking, {Role.NOT, Role.FAILURE, Role.HEDGE}),
    (_start_modal, {Role.MODAL, Role.WISH}),
    (_front_object_or_start_modal, {Role.MODAL_OR_OBJECT}),
    (_deny_subject, {Role.ADVERB}),
    (_follow_brackets, {Role.ADVERB}),
    (_open_relative, {Role.RELATIVE}),
    (_open_implied_relative, {Role.YOU}),
    (_close_relative, (AUXILIARIES - SELF) | {Role.REFLEXIVE}),
    (_start_reported_speech, {Role.TELL}),
    (_end_negation, {Role.COLON, Role.ATTRIBUTIVE, Role.ASPECT}),
    (_start_aspect, {Role.ASPECT}),
    (_use_up_aspect, {Role.OTHER_VERB, Role.ATTRIBUTIVE}),
    (_start_first_person, SELF),
    (_start_main_clause, SELF | {Role.FIRST_PERSON_PAST}),
    (_end_opening_reason, SELF | {Role.FIRST_PERSON_PAST}),
)


@cache
def _scope_rules_for(role: Role) -> list[_ScopeRule]:
    return [rule for rule, roles in _SCOPE_RULES if role in roles]
