"""The spec of any kind of map."""

from typing import Annotated

from pydantic import Field

from trodden.protocol.control import ControlSpec
from trodden.protocol.lattice import DsomSpec, SomSpec
from trodden.protocol.navigation import NavigationSpec

Spec = Annotated[NavigationSpec | SomSpec | DsomSpec | ControlSpec, Field(discriminator="kind")]
