import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_no_damaged_file_gives_a_traceback_a_hang_or_a_huge_allocation():
    command = [sys.executable, Path(__file__).with_name("fuzz.py"), "60", "0"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    assert "'read'" in result.stdout
    assert "'refused'" in result.stdout
