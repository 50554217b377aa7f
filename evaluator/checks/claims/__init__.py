"""Finds what a reply says was done, and compares that with the tool calls.

A reply passes through these modules, in this order:

    segment     cuts it into sentences
    lexicon     gives its `words`, apart from `titles`, their `tags`, from the `language` files and `synonyms`
    clauses     cuts each sentence into clauses
    assertions  follows negations, conditions and hedges through each sentence
    verbs       decides whether a verb outside them says that something was done
    statements  ties each such verb to the suite's claims, and to the records that it names
    evidence    sets a statement beside the `ledger` of the calls so far, their `records` and their `states`
    rules       decides whether it is false, doubtful or fine, and `objections` says why
    check       reports the findings and warnings

Decisions are ordered lists of rules. A rule is a small function, whose docstring gives an example.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

Subject = TypeVar("Subject")
Outcome = TypeVar("Outcome", covariant=True)


@dataclass(frozen=True, slots=True)
class Rule(Generic[Subject, Outcome]):
    """A test, and what is decided if this is the first rule of its list to apply."""

    applies: Callable[[Subject], bool]
    outcome: Outcome


def first_match(rules: Sequence[Rule[Subject, Outcome]], subject: Subject) -> Rule[Subject, Outcome]:
    """Return the first rule that applies."""
    for rule in rules:
        if rule.applies(subject):
            return rule
    raise AssertionError("a list of rules must end with `otherwise`")


def otherwise(subject: object) -> bool:
    """Apply to anything. It is the last rule of a list."""
    return True
