import re
from pathlib import Path

import pytest

from trodden.protocol.navigation import Drift, Drops, Goal, LongLinks, NavigationSpec, Zone

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, example in enumerate(examples(page), 1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), names)
    if "world" in names:
        names["world"].close()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_navigation_setting_is_documented():
    text = "".join((ROOT / "docs" / name).read_text() for name in ("concepts.md", "routes.md"))
    models = NavigationSpec, LongLinks, Drift, Drops, Goal, Zone
    fields = {field for model in models for field in model.model_fields} - {"kind"}
    assert {field for field in fields if not re.search(rf"[`.]{field}[`=.]", text)} == set()
