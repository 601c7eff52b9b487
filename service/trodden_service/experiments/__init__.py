"""The papers' experiments. Each is a module with `run(study: Study) -> None`."""

# Imported on demand, so that listing them costs nothing.
EXPERIMENTS = {
    "small-world": "small_world",
    "game-world": "game_world",
    "mountain-car": "mountain_car",
}
