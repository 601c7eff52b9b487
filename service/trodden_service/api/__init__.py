"""HTTP, WebSocket and the viewer."""
