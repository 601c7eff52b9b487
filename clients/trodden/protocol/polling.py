"""Both ends of a WebSocket poll for a moment before they sleep, while the other keeps being prompt.

Waking a sleeping process can cost more than a query does, above all in a virtual machine.
"""

import os
import sys
import time

SECONDS = 0.001


def keep_polling(until: float) -> bool:
    """Let whatever else wants this core have it, and then say whether there is time left."""
    if sys.platform == "win32":  # which has no way to yield
        return False
    os.sched_yield()
    return time.perf_counter() < until
