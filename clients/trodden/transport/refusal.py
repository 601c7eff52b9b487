"""An HTTP reply that is an error."""

from collections.abc import Mapping

from trodden import errors
from trodden.protocol import wire


def refusal(status: int, body: bytes, headers: Mapping[str, str]) -> errors.TroddenError:
    """The error to raise. It may come from a proxy, which does not answer in JSON."""
    detail = f"the server answered with status {status}"
    if headers.get("Content-Type") == wire.JSON and body:
        detail = str(wire.from_json(body).get("detail", detail))
    error = errors.from_status(status, detail)
    if isinstance(error, errors.Unavailable) and headers.get("Retry-After", "").isdigit():
        error.retry_after = float(headers["Retry-After"])
    return error
