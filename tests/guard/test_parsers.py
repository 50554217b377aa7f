import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluator.guard import dns
from evaluator.guard.policy import is_listed
from evaluator.guard.seccomp import filter_program

HEADER = b"ab\1\0\0\1\0\0\0\0\0\0"


def query(name):
    return (
        HEADER + b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0\0\1\0\1"
    )


@given(st.from_regex(r"[a-z0-9-]{1,20}(\.[a-z0-9]{1,9}){0,3}", fullmatch=True))
def test_a_name_is_read_back(name):
    assert dns.query_name(query(name.upper())) == name
    assert dns.query_name(dns.error_response(query(name), dns.NO_SUCH_NAME)) is None


@given(st.sampled_from([b"", HEADER, query("a.test")[:6] + b"\0\2" + query("a.test")[8:]]), st.binary())
def test_any_bytes_are_safe_to_read(start, rest):
    assert isinstance(dns.query_name(start + rest), str | None)
    assert isinstance(dns.response_addresses(start + rest), list)


def test_a_reverse_look_up_names_the_address():
    assert dns.query_name(query("1.0.0.127.in-addr.arpa")) == "127.0.0.1"
    assert dns.query_name(query("1." + "0." * 31 + "ip6.arpa")) == "::1"


def test_addresses_are_found_behind_an_alias():
    alias = b"\xc0\x0c" + struct.pack("!HHIH", 5, 1, 0, 3) + b"\1b\0"
    address = b"\1b\0" + struct.pack("!HHIH", 1, 1, 0, 4) + b"\x7f\0\0\2"
    asked = query("a.test")
    assert dns.response_addresses(asked[:6] + b"\0\2" + asked[8:] + alias + address) == ["127.0.0.2"]


@pytest.mark.parametrize(
    ("entry", "host", "port", "expected"),
    [
        (("a.test", None), "a.test", 443, True),
        (("a.test", 443), "a.test", None, True),
        (("a.test", 443), "a.test", 80, False),
        (("a.test", None), "b.a.test", 443, False),
        (("*.a.test", None), "b.a.test", 443, True),
        (("*.a.test", None), "ba.test", 443, False),
        (("localhost", 5432), "::1", 5432, True),
    ],
)
def test_entries(entry, host, port, expected):
    assert is_listed([entry], host, port) is expected


def run_filter(program, data):
    steps, at, value = list(struct.iter_unpack("HBBI", program)), 0, 0
    while steps[at][0] != 0x06:
        code, if_true, if_false, operand = steps[at]
        if code == 0x20:
            (value,) = struct.unpack_from("I", data, operand)
        at += 1 + (0 if code == 0x20 else if_true if value == operand else if_false)
    return {0x7FFF0000: "allow", 0x7FC00000: "hold"}.get(steps[at][3], "fail")


@pytest.mark.parametrize(
    ("machine", "architecture", "connect", "sendto"),
    [("x86_64", 0xC000003E, 42, 44), ("aarch64", 0xC00000B7, 203, 206)],
)
def test_the_filter_of_each_machine(machine, architecture, connect, sendto):
    def verdict(number, address=0, architecture=architecture):
        return run_filter(
            filter_program(machine), struct.pack("II7Q", number, architecture, *[0] * 5, address, 0)
        )

    assert [verdict(connect), verdict(sendto, 8), verdict(sendto, 1 << 32)] == ["hold"] * 3
    assert [verdict(sendto), verdict(1), verdict(connect, architecture=3)] == ["allow"] * 3
    assert verdict(425) == "fail"
