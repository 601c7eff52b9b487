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
