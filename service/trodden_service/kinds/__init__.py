"""The kinds of map. Each one puts the protocol's messages to its algorithms in `core`."""

from importlib import import_module

from trodden_service.kinds.base import Model

# Imported on demand, so that a process loads only the kernels that it uses.
KINDS = {
    "navigation": "navigation:NavigationModel",
    "som": "lattice:SomModel",
    "dsom": "lattice:DsomModel",
    "control": "control:ControlModel",
}


def model_class(kind: str) -> type[Model]:
    module, name = KINDS[kind].split(":")
    found: type[Model] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
