"""The web application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from trodden.protocol.calls import CALLS
from trodden_service.api import http, openapi, websocket
from trodden_service.api.dispatch import Dispatcher
from trodden_service.engine.engine import Engine


def create_app(engine: Engine) -> FastAPI:
    """Serve an engine, and close it at shutdown."""
    dispatcher = Dispatcher(engine)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(dispatcher.close)

    app = FastAPI(title="Trodden", lifespan=lifespan, redoc_url=None)
    app.openapi = openapi.document  # type: ignore[method-assign]
    # Plain routes: the engine checks the bodies, whichever way they came.
    for call in CALLS.values():
        app.add_route(call.path, http.endpoint(dispatcher, call), [call.method])
    app.router.add_websocket_route("/v1/maps/{name}/stream", websocket.endpoint(dispatcher))

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return app
