"""Calba, Dutech and Fix (2021): Q-learning on a SOM and on a DSOM, with Göppert's interpolation."""

from functools import partial

from trodden_service.experiments.mountain_car import figures, numbers
from trodden_service.experiments.mountain_car.control import run_control
from trodden_service.experiments.mountain_car.evaluation import Curve, Effort
from trodden_service.experiments.mountain_car.lattices import LATTICES, run_lattice
from trodden_service.experiments.mountain_car.tasks import ACROBOT, MOUNTAIN_CAR, Task
from trodden_service.experiments.study import Study

FULL = Effort(
    seeds=20,
    episodes=1000,
    checkpoints=10,
    tests=100,
    control_steps=(1000, 2000, 4000, 8000, 16_000),
)
QUICK = Effort(seeds=1, episodes=60, checkpoints=2, tests=3, control_steps=(100, 250))


def run(study: Study) -> None:
    effort = QUICK if study.quick else FULL
    study.record("settings", effort._asdict())
    curves = {task.env_id: _run_task(study, effort, task) for task in (MOUNTAIN_CAR, ACROBOT)}
    study.save("curves", figures.learning_curves(curves))


def _run_task(study: Study, effort: Effort, task: Task) -> dict[str, list[Curve]]:
    """Write one task's figures and numbers, and return each learner's curves."""
    seeds = range(effort.seeds)
    runs = {
        name: study.each(f"{task.env_id}, {name}", partial(run_lattice, effort, task, name), seeds)
        for name in LATTICES
    }
    control = study.each(f"{task.env_id}, control", partial(run_control, effort, task), seeds)

    prefix = "acrobot-" if task is ACROBOT else ""
    if task is MOUNTAIN_CAR:
        study.save("1-supports", figures.supports(runs))
    study.save(f"{prefix}2-distances", figures.neighbour_distances(runs))
    study.save(f"{prefix}3-training", figures.training(runs, effort.episodes))
    study.save(f"{prefix}4-interpolation", figures.interpolation(runs))

    lattices = {name: numbers.lattice_numbers(runs[name]) for name in runs}
    others = {"control": numbers.curve_numbers(control), "p_values": numbers.p_values(lattices)}
    study.record(task.env_id, lattices | others)
    return {name: [run.curve for run in runs[name]] for name in runs} | {"control": control}
