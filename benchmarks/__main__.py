"""Run the named benchmarks, or else the usual ones, and put their tables in docs/benchmarks.md.

The page has a section for each, headed with its name. Only the tables are rewritten.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.specimens import SHELF

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
SECTION = r"(^## [^\n]*`({})`\n(?:[^|\n][^\n]*\n|\n)*)(?:\|[^\n]*\n)+"
ONLY_WHEN_NAMED = ("soak",)


def record(name: str) -> None:
    print(f"benchmarks.{name}", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    table = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as benchmark:
        for line in benchmark.stdout:
            print(line, end="", flush=True)
            table += line if line.startswith("|") else ""
    if benchmark.returncode:
        sys.exit(f"benchmarks.{name} failed")
    if table.count("\n") > 2:  # without the public data, some have no rows
        section = re.compile(SECTION.format(name), re.MULTILINE)
        PAGE.write_text(section.sub(lambda old: old[1] + table, PAGE.read_text()))


sections = re.findall(SECTION.format(r"\w+"), PAGE.read_text(), re.MULTILINE)
with TemporaryDirectory() as shelf:
    os.environ.setdefault(SHELF, shelf)
    for name in sys.argv[1:] or [name for _, name in sections if name not in ONLY_WHEN_NAMED]:
        record(name)
