"""`FILE` or `FILE#ID` to the conversation that it names."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from evaluator.importers.entry import Entry
from evaluator.importers.files import entries
from evaluator.suite.source import Diagnostic, InvalidInput, Source, display_path, suggest

MAX_TRIED = 500
WorthNaming = Callable[[Entry], bool]


@dataclass(frozen=True)
class Reference:
    """`source` is where it was written, and its file's path is relative to `folder`."""

    text: str
    folder: Path
    source: Source

    def split(self) -> tuple[Path, str | None]:
        """A file's name and an id may both hold a #, so the longest name of a file wins."""
        cuts = [len(self.text), *(at for at in reversed(range(len(self.text))) if self.text[at] == "#")]
        cut = next((at for at in cuts if os.path.isfile(self.folder / self.text[:at])), cuts[-1])  # noqa: PTH113
        return Path(os.path.normpath(self.folder / self.text[:cut])), self.text[cut + 1 :] or None


def find_entries(references: Sequence[Reference], worth_naming: WorthNaming = bool) -> list[Entry]:
    """In the same order. Each file is read once. Raises InvalidInput.

    `worth_naming` picks the conversation to suggest where a file holds many.
    """
    by_file: dict[Path, list[tuple[Reference, str | None]]] = {}
    for reference in references:
        file, wanted = reference.split()
        by_file.setdefault(file, []).append((reference, wanted))
    found: dict[Reference, Entry] = {}
    errors: list[Diagnostic] = []
    for file, wishes in by_file.items():
        try:
            errors += _find_in(file, wishes, found, worth_naming)
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)
    return [found[reference] for reference in references]


def _find_in(
    file: Path,
    wishes: list[tuple[Reference, str | None]],
    found: dict[Reference, Entry],
    worth_naming: WorthNaming,
) -> Iterator[Diagnostic]:
    name = display_path(file)
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        yield from (
            Diagnostic(each.source, f'there is no file "{name}". Check its path.') for each, _ in wishes
        )
        return
    kept: dict[str | None, list[Entry]] = {wanted: [] for _, wanted in wishes}
    on_line: dict[str | None, list[Entry]] = {wanted: [] for wanted in kept}
    ids: list[str] = []
    for entry in entries(file):
        ids.append(entry.id)
        for key, table in ((entry.id, kept), (None, kept), (str(entry.source.line), on_line)):
            if key in table and len(table[key]) < 2:
                table[key].append(entry)
    for reference, wanted in wishes:
        if len(fits := kept[wanted] or on_line[wanted]) == 1:
            found[reference] = fits[0]
        elif wanted is None:
            best = next(filter(worth_naming, islice(entries(file), MAX_TRIED)), fits[0])
            handle = best.id if ids.count(best.id) == 1 else best.source.line
            hint = f'Name one, as in "{reference.text.removesuffix("#")}#{handle}".'
            yield Diagnostic(reference.source, f'"{name}" holds {len(ids)} conversations. {hint}')
        elif kept[wanted]:
            lines = " and ".join(str(each.source.line) for each in fits)
            line = str(fits[-1].source.line)
            by_line = line not in ids and fits[0].source != fits[1].source
            hint = f'Rename one, or name its line with "#{line}".' if by_line else "Rename one."
            yield Diagnostic(reference.source, f'"{name}" has the id "{wanted}" on lines {lines}. {hint}')
        else:
            yield Diagnostic(
                reference.source, f'"{name}" has no conversation "{wanted}". {suggest(wanted, ids)}'
            )
