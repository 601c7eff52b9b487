"""The calls that close, price and reopen parts of a navigation map."""

from itertools import count

import numpy as np

from trodden.errors import InvalidInput, NotFound, TooLarge
from trodden.protocol import limits
from trodden.protocol.navigation import Closed, Gate, Stuck, Zone, Zones
from trodden_service.core.navigation.space import distance_between, shifts
from trodden_service.kinds.navigation.calls import Calls

# The gate that a stuck agent puts up, in radii
GATE_AHEAD = 0.05
GATE_RADIUS = 0.5


class ZoneCalls(Calls):
    def zones(self) -> Zones:
        return Zones(zones=dict(self._held.notes.zones))

    def set_zone(self, name: str, zone: Zone) -> Zone:
        chart, zones = self._held.chart, self._held.notes.zones
        if name not in zones and len(zones) >= limits.ZONES:
            raise TooLarge(f"a map may have at most {limits.ZONES:,} zones")
        if zone.edge and not chart.has_edge(*zone.edge):
            raise NotFound(f"there is no edge between nodes {zone.edge[0]} and {zone.edge[1]}")
        self._replace_zones(zones | {name: zone}, added=[zone])
        for node in zone.edge or ():
            chart.pin(node)  # so that the gate on the edge stays where it was put
        return zone

    def delete_zone(self, name: str) -> None:
        zones = dict(self._held.notes.zones)
        if zones.pop(name, None) is None:
            raise NotFound(f"there is no zone named {name!r}")
        self._replace_zones(zones, added=[])

    def stuck(self, report: Stuck) -> Closed:
        geometry, radius = self._geometry, self._spec.radius
        position = geometry.point(report.position, "position")
        target = geometry.point(report.target, "target")
        length = distance_between(geometry.space, position, target)
        if length == 0:
            raise InvalidInput("an agent cannot be stuck on the way to where it already is")
        way = shifts(geometry.space, position, target)
        centre = position + way * min(0.5, GATE_AHEAD * radius / length)
        zone = Zone(
            gate=Gate(
                center=centre.tolist(),
                normal=(way / np.abs(way).max()).tolist(),
                radius=GATE_RADIUS * radius,
            )
        )
        zones = self._held.notes.zones
        # The same report again gives the same gate, so a retry is safe.
        name = next(
            name for number in count(1) if zones.get(name := f"stuck-{number}", zone) == zone
        )
        self.set_zone(name, zone)
        return Closed(zone=name)

    def _replace_zones(self, zones: dict[str, Zone], added: list[Zone]) -> None:
        held, geometry = self._held, self._geometry
        held.chart.replace_zones(
            geometry.zones(zones.values(), held.chart), geometry.zones(added, held.chart)
        )
        held.notes.zones = zones
        held.save("notes")
        self._held.changed()
