"""What the groups of calls that make up a navigation model share."""

from trodden.protocol.navigation import NavigationSpec
from trodden_service.core.state import State
from trodden_service.kinds.navigation.geometry import Geometry
from trodden_service.kinds.navigation.holdings import Holdings


class Calls:
    def __init__(self, spec: NavigationSpec, state: State) -> None:
        self._spec = spec
        self._geometry = Geometry(spec)
        self._held = Holdings(spec, self._geometry, state)
