"""Run the named benchmarks, or else the usual ones, and put their tables in docs/benchmarks.md.

The page has a section for each, headed with its command. Only the tables are rewritten.
"""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
USUAL = "growth durable nearest routes lattices interfaces gym_loop files startup"


def record(name: str) -> None:
    print(f"benchmarks.{name}", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(output, flush=True)
    table = "".join(re.findall(r"^\|.*\n", output, re.MULTILINE))
    section = rf"(^## [^\n]*`{name}`\n(?:[^|\n][^\n]*\n|\n)*)(?:\|[^\n]*\n)+"
    page = re.sub(section, lambda old: old[1] + table, PAGE.read_text(), flags=re.MULTILINE)
    PAGE.write_text(page)


for name in sys.argv[1:] or USUAL.split():
    record(name)
