"""Whole commands, from starting Python to its exit, against a server and on a file."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import trodden
from benchmarks.files import write_log
from benchmarks.harness import data_folder, figure, seconds, show_table
from benchmarks.mazes import floor_plan
from benchmarks.servers import Server, wait_for_fold
from benchmarks.specimens import SAMPLED, Specimen

Command = tuple[str, list[object]]  # a title, and the arguments


def _trodden(*arguments: object) -> dict:
    command = [sys.executable, "-m", "trodden_service.cli", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def _write_maze(path: Path, nodes: int) -> Path:
    rows = ["".join(".@"[cell] for cell in row) for row in floor_plan(nodes)["blocked"].tolist()]
    path.write_text(f"type octile\nheight {len(rows)}\nwidth {len(rows)}\nmap\n" + "\n".join(rows))
    return path


def _on_a_map(specimen: Specimen, database: Path) -> list[Command]:
    with trodden.connect(database) as world:
        ends = world.map("field").picture(values=False).positions[[0, -1]]
    start, end = (",".join(map(repr, point)) for point in ends.tolist())
    folder = database.parent
    log = write_log(folder / "log.csv", specimen.rover().walk(specimen.nodes))
    commands = [
        ("`stats`", ["stats", "field"]),
        ("`route`", ["route", "field", f"--from={start}", f"--to={end}"]),
        ("`plot`", ["plot", "field", "--out", folder / "field.png"]),
        ("`export`, an archive", ["export", "field", "--out", folder / "field.trodden"]),
        ("`backup`", ["backup", folder / "backup.db"]),
        ("`import` of that archive", ["import", "copy", folder / "field.trodden"]),
        (f"`ingest`, {specimen.nodes:,} rows", ["ingest", "log", log, "--radius", 1]),
    ]
    if specimen.dim == 2:
        grid = _write_maze(folder / "maze.map", specimen.nodes)
        commands.append(("`build`, as many nodes", ["build", "maze", grid, "--radius", 2]))
    return commands


def _on_real_inputs() -> list[Command]:
    training = ["train", "CartPole-v1", "--steps", 2000, "--episodes", 5]
    commands = [("`train`, CartPole for 2,000 steps", training)]
    if data := data_folder():
        logs, grids, graphs = data / "trajectories", data / "rosmaps", data / "graphs"
        commands += [
            ("`ingest`, KITTI", ["ingest", "kitti", logs / "KITTI_00_gt.txt", "--radius", 5]),
            ("`ingest`, EuRoC", ["ingest", "euroc", logs / "V102_groundtruth.csv"]),
            ("`build`, Nav2's warehouse", ["build", "warehouse", grids / "warehouse.yaml"]),
            ("`import`, its graph", ["import", "lanes", graphs / "warehouse_graph.geojson"]),
        ]
    return commands


def _timed(label: str, commands: list[Command], own: Path, served: Path) -> Iterator[list[str]]:
    """Both ways must print the same."""
    with Server(served) as server:
        for title, arguments in commands:
            printed, cells = [], []
            for place in (["--url", server.url], ["--db", own]):
                (own.parent / "backup.db").unlink(missing_ok=True)
                taken = seconds(lambda: printed.append(_trodden(*arguments, *place)), 1)  # noqa: B023
                cells.append(figure(taken))
                wait_for_fold(served)
            assert title.startswith("`export") or printed[0] == printed[1], printed
            yield [label, title, *cells]
            label = ""


def run() -> Iterator[list[str]]:
    for specimen in SAMPLED:
        with specimen.copies(2) as files:
            yield from _timed(str(specimen), _on_a_map(specimen, files[0]), *files)
    with SAMPLED[0].copies(2) as files:
        yield from _timed("Real inputs", _on_real_inputs(), *files)


if __name__ == "__main__":
    show_table(["Map", "Command", "`--url`", "`--db`"], run())
