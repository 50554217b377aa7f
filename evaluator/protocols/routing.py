"""Decides from a request's path which protocol or auxiliary route serves it.

Only the path's end counts, since a base URL may have any path of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from evaluator.protocols import PROTOCOLS
from evaluator.protocols.auxiliary import RouteMatch, match_route
from evaluator.protocols.base import WireProtocol
from evaluator.protocols.vendors import Vendor, choose_vendor

# The longest route is Vertex's, or Bedrock's with an ARN. This keeps the search linear.
_MAX_SEGMENTS = 12


@dataclass(frozen=True, slots=True)
class ModelRoute:
    """What serves a model request. `path` is the request's path without any prefix."""

    vendor: Vendor
    protocol: type[WireProtocol]
    path: str


@lru_cache(maxsize=64)
def route_model_request(addressed: Vendor | None, path: str) -> ModelRoute | None:
    """Return what serves a POST to this path below a vendor's address, if it asks a model."""
    own_protocols = (*addressed.guest_protocols, *addressed.protocols) if addressed else ()
    for protocol in own_protocols:
        for ending in _endings(path):
            if protocol.serves(ending):
                return ModelRoute(choose_vendor(protocol, addressed), protocol, ending)
    # An agent may give one vendor's address to another's client.
    for protocol in PROTOCOLS:
        if protocol.serves(path):
            return ModelRoute(choose_vendor(protocol), protocol, path)
    return None


def route_auxiliary_call(vendor: Vendor, method: str, path: str) -> tuple[RouteMatch, str] | None:
    """Return the vendor's route for a call, if it has one, and the call's path without any prefix."""
    for ending in _endings(path):
        if route := match_route(vendor.auxiliary_routes, method, ending):
            return route, ending
    return None


def _endings(path: str) -> Iterator[str]:
    """Yield the endings of a path, longest first: /a/b/c, /b/c, /c."""
    segments = path.split("/")[1:][-_MAX_SEGMENTS:]
    for start in range(len(segments)):
        yield "/" + "/".join(segments[start:])
