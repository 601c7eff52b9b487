"""Yi and Zhang (2005), section 4.2, in a Freedoom level: bots map it, learn on it and cross it."""

from importlib.util import find_spec

from trodden import InvalidInput
from trodden_service.experiments.study import Study


def run(study: Study) -> None:
    if not find_spec("vizdoom"):
        raise InvalidInput(
            "game-world needs ViZDoom: pip install vizdoom, or Trodden's extra 'game'"
        )
    from trodden_service.experiments.game_world.stages import run_stages

    run_stages(study)
