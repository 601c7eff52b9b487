"""The viewer's files. They hold no data: the page reads the maps through the public calls."""

from pathlib import Path

from fastapi import FastAPI, Request, Response

_FOLDER = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
}
_FILES = {
    "/" if file.name == "index.html" else f"/viewer/{file.name}": file
    for file in _FOLDER.iterdir()
    if file.suffix in _MEDIA_TYPES
}


def add_routes(app: FastAPI) -> None:
    for path, file in _FILES.items():
        _add_route(app, path, file)


def _add_route(app: FastAPI, path: str, file: Path) -> None:
    async def respond(_: Request) -> Response:
        return Response(file.read_bytes(), headers=_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    app.add_route(path, respond, ["GET"])
