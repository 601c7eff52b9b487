"""How a request reaches the engine: in this process, or over the network."""

from typing import Any, Protocol

from trodden.protocol.calls import Request


class Transport(Protocol):
    """Any number of threads may share one."""

    def call(self, request: Request) -> Any:
        """Return the reply, or raise the TroddenError that the engine raised."""

    def close(self) -> None: ...
