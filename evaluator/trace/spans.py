"""Keeps a file's spans few when a part that changes, such as a clock in the prompt, splits them up."""

Spans = tuple[tuple[int, int], ...]
Carried = tuple[int, int, int] | None

_WORTH_CARRYING = 4


def fold(spans: Spans, previous: Spans) -> tuple[Spans, Carried]:
    """Takes out the longest run that the previous request had too."""
    places = {span: place for place, span in enumerate(previous)}
    longest, run, last = (0, 0, 0), 0, -2
    for index, span in enumerate(spans):
        place = places.get(span, -2)
        run = 0 if place < 0 else run + 1 if place == last + 1 else 1
        longest, last = max(longest, (run, index + 1, place + 1)), place
    length, end, previous_end = longest
    if length < _WORTH_CARRYING:
        return spans, None
    return spans[: end - length] + spans[end:], (end - length, previous_end - length, previous_end)


def unfold(spans: Spans, carried: Carried, previous: Spans) -> Spans:
    at, start, end = carried or (0, 0, 0)
    return spans[:at] + previous[start:end] + spans[at:]
