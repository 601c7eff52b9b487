"""The papers' experiments. Each is a module with `run(study: Study) -> None`."""

# Imported on demand, so that listing them costs nothing.
EXPERIMENTS = {
    "mountain-car": "mountain_car",
}
