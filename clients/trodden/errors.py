"""Everything that Trodden raises. Each error is the same embedded and over the network."""


class TroddenError(Exception):
    """The base of all Trodden's errors. The message names the cause."""

    status = 500


class InvalidInput(TroddenError, ValueError):
    """The request makes no sense for this map. Nothing was changed."""

    status = 422


class NotFound(TroddenError, LookupError):
    """There is no such map, goal or zone."""

    status = 404


class Conflict(TroddenError):
    """The request disagrees with what the map holds: another spec, a gap in `seq`, a freeze."""

    status = 409


class TooLarge(TroddenError):
    """The request is past one of the limits in `trodden.protocol.limits`."""

    status = 413


class Unauthorized(TroddenError):
    """The server wants a token, and got none or a wrong one."""

    status = 401


class Forbidden(TroddenError):
    """The token is read-only, or the request came from a host or page that is not allowed."""

    status = 403


class Unavailable(TroddenError):
    """The server or its database cannot be reached just now. Clients retry before raising this."""

    status = 503
    retry_after = 0.0  # the seconds that the server asked for


class Overloaded(Unavailable):
    """The server has too much to do, and did not start on the request."""

    status = 429


class StorageError(TroddenError):
    """The database is full, damaged, in use or not Trodden's. Nothing was changed."""

    status = 507


def from_status(status: int, detail: str) -> TroddenError:
    kinds = {kind.status: kind for kind in TroddenError.__subclasses__()}
    kinds |= {429: Overloaded, 502: Unavailable, 504: Unavailable}  # the last two from a proxy
    return kinds.get(status, TroddenError)(detail)
