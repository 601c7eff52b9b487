import subprocess
import sys

UNUSED_KERNELS = """
import gc
from numba.core.dispatcher import Dispatcher
from trodden_service.kinds.navigation import NavigationModel

NavigationModel.warm_up()
kernels = [each for each in gc.get_objects() if isinstance(each, Dispatcher)]
ours = [kernel for kernel in kernels if "core.navigation" in kernel.py_func.__module__]
print(len(ours) > 20, [kernel.__name__ for kernel in ours if len(kernel.signatures) != 1])
"""


def test_warming_up_compiles_every_kernel_exactly_once():
    output = subprocess.check_output([sys.executable, "-c", UNUSED_KERNELS], text=True)
    assert output.strip() == "True []"
