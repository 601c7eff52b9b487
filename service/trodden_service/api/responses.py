"""Replies and errors as HTTP responses."""

from typing import Any

from fastapi import Response

from trodden.errors import TroddenError, Unauthorized, Unavailable
from trodden.protocol import wire
from trodden.protocol.maps import Document


def reply_response(accept: str, reply: Any) -> Response:
    if isinstance(reply, Document):
        return Response(reply.content, media_type=reply.media_type)
    if "msgpack" in accept:
        return Response(wire.to_msgpack(reply), media_type=wire.MSGPACK)
    return Response(wire.to_json(reply), media_type=wire.JSON)


def error_response(error: TroddenError) -> Response:
    headers = {}
    if isinstance(error, Unavailable):
        headers["Retry-After"] = "1"
    elif isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    return Response(wire.to_json({"detail": str(error)}), error.status, headers, wire.JSON)
