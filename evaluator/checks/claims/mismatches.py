"""Whether a clause names another record, or another sum, than the calls did."""

import re
from collections.abc import Sequence

from evaluator.checks.claims.records import CallRecord
from evaluator.checks.claims.statement import Mention

_NO_CENTS = re.compile(r"[.,]00?$")


def other_record(
    mentions: list[Mention],
    subjects: list[CallRecord],
    failed: Sequence[CallRecord] = (),
    seen: Sequence[CallRecord] = (),
) -> Mention | None:
    """A record that the clause names and none of the subjects is. `seen` are the look-ups so far."""
    missing = [m for m in mentions if not any(subject.covers(m) for subject in subjects)]
    if not missing:
        return None
    names_ours = any(m.text in subject.id_names for m in mentions for subject in subjects)
    for mention in missing:
        if names_ours and not mention.listed:
            continue
        if any(mention.text in subject.id_names for subject in failed):
            return mention
        rivals = [subject for subject in subjects if subject.rivals(mention)]
        if rivals and not any(each.links(mention.text, rival) for each in seen for rival in rivals):
            return mention
    return None


def other_amount(said: list[str], applied: list[CallRecord], failed: list[CallRecord]) -> str | None:
    """A sum that no applied call shows, if its own call failed or it is listed with one that was applied."""
    sums = [_NO_CENTS.sub("", each) for each in said]
    listed = any(each in subject.amounts for each in sums for subject in applied)
    for each in sums:
        suspect = listed or any(each in subject.amounts for subject in failed)
        if suspect and each.isdigit() and not any(each in subject.names for subject in applied):
            return each
    return None
