"""Calba, Dutech and Fix (2021): Q-learning on a SOM and on a DSOM, with Göppert's interpolation."""

from functools import partial

from trodden_service.experiments.mountain_car import figures, numbers
from trodden_service.experiments.mountain_car.lattices import LATTICES, Effort, run_lattice
from trodden_service.experiments.mountain_car.tasks import ACROBOT, MOUNTAIN_CAR, Task
from trodden_service.experiments.study import Study

FULL = Effort(seeds=20, episodes=1000, checkpoints=10, tests=100)
QUICK = Effort(seeds=1, episodes=60, checkpoints=2, tests=5)


def run(study: Study) -> None:
    effort = QUICK if study.quick else FULL
    study.record("settings", effort._asdict())
    curves = {}
    for task, prefix in ((MOUNTAIN_CAR, ""), (ACROBOT, "acrobot-")):
        runs = _run_lattices(study, effort, task)
        if task is MOUNTAIN_CAR:
            study.save("1-supports", figures.supports(runs))
        study.save(f"{prefix}2-distances", figures.neighbour_distances(runs))
        study.save(f"{prefix}3-training", figures.training(runs, effort.episodes))
        study.save(f"{prefix}4-interpolation", figures.interpolation(runs))

        results = {name: numbers.lattice_numbers(runs[name]) for name in runs}
        results["p_values"] = numbers.p_values(results)
        study.record(task.env_id, results)
        curves[task.env_id] = {name: [run.curve for run in runs[name]] for name in runs}
    study.save("curves", figures.learning_curves(curves))


def _run_lattices(study: Study, effort: Effort, task: Task) -> figures.Runs:
    jobs = [(task, name, seed) for name in LATTICES for seed in range(effort.seeds)]
    runs = iter(study.each(f"{task.env_id}, lattices", partial(run_lattice, effort), jobs))
    return {name: [next(runs) for _ in range(effort.seeds)] for name in LATTICES}
