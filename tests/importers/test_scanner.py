import io

from evaluator.importers.json_stream import MAX_BYTES, Scanner, read_values

OPEN_LINE = b'  {"messages": [\n'


def test_lines_that_all_stay_open_are_not_followed_to_the_end():
    extent = Scanner(iter([OPEN_LINE * 10_000])).measure(0, MAX_BYTES, drop_excess=True)
    assert not extent.closed
    assert extent.end < 100 * len(OPEN_LINE)


def test_the_value_after_them_is_still_read():
    *broken, last = read_values(io.BytesIO(OPEN_LINE * 200 + b'{"id": 7}\n'), lambda _: None)
    assert all(value.error for value in broken)
    assert (last.line, last.data) == (201, {"id": 7})
