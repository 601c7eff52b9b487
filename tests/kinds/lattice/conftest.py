import numpy as np
import pytest
from pydantic import TypeAdapter

from trodden.protocol.specs import Spec
from trodden_service.kinds import model_class

SPECS = TypeAdapter(Spec)


@pytest.fixture(scope="session")
def make():
    """Make a map on the unit box, with its nodes and Q-values where a test wants them."""

    def make(kind="som", dim=2, nodes=None, q=None, **fields):
        fields = {"kind": kind, "dim": dim, "low": [0] * dim, "high": [1] * dim} | fields
        if q is not None:
            fields["actions"] = np.shape(q)[1]
        model = model_class(kind)(SPECS.validate_python(fields), {})
        if nodes is not None:
            model.lattice.positions[:] = nodes
        if q is not None:
            model.lattice.q[:] = q
        return model

    return make
