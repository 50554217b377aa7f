"""Just enough DNS to name what an agent looks up, refuse it, and learn an allowed host's addresses."""

import ipaddress
import re
import struct

_HEADER = 12
_LABEL = re.compile(rb"[\x21-\x7e]{1,63}")
_ADDRESS_TYPES = {1: 4, 28: 16}
NO_SUCH_NAME, SERVER_FAILURE = 3, 2


def _question(packet: bytes) -> tuple[list[str], int] | None:
    labels, at = [], _HEADER
    while at < len(packet) and packet[at]:
        label = packet[at + 1 : at + 1 + packet[at]]
        if not _LABEL.fullmatch(label):
            return None
        labels.append(label.decode().lower())
        at += 1 + len(label)
    return (labels, at + 5) if labels and at + 5 <= len(packet) else None


def asked_name(packet: bytes) -> str | None:
    """None if the packet is no query. A reverse look-up gives the address that it asks about."""
    question = _question(packet)
    if question is None or packet[2] & 0xF8 or packet[4:10] != b"\0\1\0\0\0\0":
        return None
    labels = question[0]
    if labels[-2:] == ["in-addr", "arpa"] and len(labels) == 6:
        return ".".join(reversed(labels[:4]))
    digits = "".join(reversed(labels[:-2]))
    if labels[-2:] == ["ip6", "arpa"] and re.fullmatch("[0-9a-f]{32}", digits):
        return str(ipaddress.IPv6Address(int(digits, 16)))
    return ".".join(labels)


def failure(query: bytes, code: int) -> bytes:
    end = (_question(query) or ([], _HEADER))[1]
    return query[:2] + struct.pack("!5H", 0x8180 | code, 1, 0, 0, 0) + query[_HEADER:end]


def addresses_in(answer: bytes) -> list[str]:
    found: list[str] = []
    at = (_question(answer) or ([], len(answer)))[1]
    try:
        for _ in range(struct.unpack_from("!H", answer, 6)[0]):
            while 0 < answer[at] < 0xC0:
                at += 1 + answer[at]
            at += 2 if answer[at] else 1
            kind, _, _, length = struct.unpack_from("!HHIH", answer, at)
            at += 10 + length
            if _ADDRESS_TYPES.get(kind) == length:
                found.append(str(ipaddress.ip_address(answer[at - length : at])))
    except (IndexError, ValueError, struct.error):
        pass  # A cut answer still gives the addresses before the cut.
    return found
