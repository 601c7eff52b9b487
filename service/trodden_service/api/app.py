"""The web application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import ASGIApp

from trodden.protocol.calls import CALLS
from trodden_service.api import http, openapi, viewer, websocket
from trodden_service.api.access import Gate
from trodden_service.api.dispatch import Dispatcher
from trodden_service.api.monitor import Monitor
from trodden_service.api.settings import Settings
from trodden_service.engine.engine import Engine


def create_app(engine: Engine, settings: Settings) -> ASGIApp:
    """Serve an engine, and close it at shutdown."""
    dispatcher = Dispatcher(engine)
    monitor = Monitor(dispatcher)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(dispatcher.close)

    # Offline: the page at /docs loads its scripts from here, not from a CDN.
    app = FastAPIOffline(
        title="Trodden", lifespan=lifespan, redoc_url=None, static_url="/docs/files"
    )
    app.openapi = openapi.document  # type: ignore[method-assign]
    # Plain routes: the engine checks the bodies, whichever way they came.
    for call in CALLS.values():
        app.add_route(call.path, http.endpoint(dispatcher, monitor, call), [call.method])
    viewer.add_routes(app)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(monitor.registry), media_type=CONTENT_TYPE_LATEST)

    return Gate(websocket.Streams(app, dispatcher, monitor), settings, monitor)
