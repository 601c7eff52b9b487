"""The viewer, in a real browser against a real server."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import trodden
from benchmarks.servers import Missing, Server

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
]
GROUND, AGENT = (14, 19, 25), (255, 92, 138)
CORNER = [[0, 10], *[[0, y] for y in range(9, 0, -1)], *[[x, 0] for x in range(11)]]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        raise Missing("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser):
    """A page that fails its test on an exception, or on a breach of its security policy."""
    faults = []
    with browser.new_context(viewport={"width": 1000, "height": 600}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []


@pytest.fixture
def remote(server):
    with trodden.connect(server.url) as world:
        yield world


def pixels(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    return np.asarray(Image.open(io.BytesIO(page.locator("#stage").screenshot())).convert("RGB"))


def test_a_map_grows_live_and_two_clicks_give_a_route(page, server, remote, name):
    depot = remote.create_map(name, dim=2, radius=0.4)
    page.goto(f"{server.url}/#map={name}")
    expect(page.locator("#notice")).to_have_text("This map has no nodes yet.")

    depot.observe(np.add(CORNER, [500_000, 4_000_000]), stream="robot")
    expect(page.locator("#nodes")).to_have_text(str(depot.stats()["nodes"]))
    expect(page.locator("#notice")).to_be_hidden()
    image = pixels(page)
    y, x = np.argwhere((image == AGENT).all(axis=2)).mean(axis=0)
    assert x > 0.75 * image.shape[1]
    assert y > 0.75 * image.shape[0]

    page.locator("#overlay").click(position={"x": 5, "y": 5})
    page.locator("#overlay").click(position={"x": x, "y": y})
    expect(page.locator("#route")).to_contain_text("Route of length")
    assert float(page.inner_text("#route").split()[-1]) == pytest.approx(20, abs=1)

    depot.delete()
    expect(page.locator("#notice")).to_have_text(f"There is no map named {name}.")


def test_a_still_map_costs_only_the_listing(page, server, remote, name):
    remote.create_map(name, dim=2, radius=0.4).set_network([[0, 0], [1, 1]], [[0, 1]])
    page.goto(f"{server.url}/#map={name}")
    expect(page.locator("#nodes")).to_have_text("2")
    asked = [page.wait_for_event("request").url for _ in range(3)]
    assert asked == [f"{server.url}/v1/maps"] * 3


def test_a_turned_grid_stands_where_its_yaw_puts_it(page, server, remote, name):
    grid = {"blocked": [[False, True], [False, False]], "yaw": np.pi / 2}
    remote.create_map(name, dim=2, radius=0.01).set_walls(grid=grid)
    with page.expect_response("**/walls"):
        page.goto(f"{server.url}/#map={name}")
    expect(page.locator("#nodes")).to_have_text("0")
    image = pixels(page)
    quarters = image[image.shape[0] // 4 :: image.shape[0] // 2][:2]
    quarters = quarters[:, image.shape[1] // 4 :: image.shape[1] // 2][:, :2]
    assert (quarters != GROUND).any(axis=2).tolist() == [[False, True], [False, False]]


def test_a_lattice_shows_actions_returns_and_any_axes(page, server, remote, name):
    spec = {"dim": 4, "shape": [4, 4], "low": [0] * 4, "high": [1] * 4, "actions": 2}
    remote.create_map(name, kind="som", **spec).observe(
        np.random.default_rng(0).random((4, 4)),
        actions=[0, 1, 1, 0],
        rewards=[0, 1, 2, 4],
        terminated=[False, False, False, True],
    )
    page.goto(f"{server.url}/#map={name}")
    expect(page.locator("#legend span")).to_have_text(["Action", "0", "1"])
    expect(page.locator("figcaption")).to_contain_text(["Degrees", "Path lengths", "latest 7"])
    views = {pixels(page).tobytes()}
    for control, choice in (("#axis-1", "3"), ("#view", "3")):
        page.select_option(control, choice)
        views.add(pixels(page).tobytes())
    assert len(views) == 3


def test_markup_in_a_name_stays_text(page, server):
    response = page.goto(f"{server.url}/#map=<b>bold</b>")
    assert "default-src 'none'" in response.headers["content-security-policy"]
    expect(page.locator("#notice")).to_have_text("There is no map named <b>bold</b>.")


def test_the_token_is_asked_for_and_kept_out_of_urls(page, tmp_path):
    token, urls = "a-long-enough-secret-token", []
    page.on("request", lambda request: urls.append(request.url))
    with Server(tmp_path / "maps.db", TRODDEN_TOKEN=token) as guarded:
        with trodden.connect(guarded.url, token=token) as world:
            world.create_map("private", dim=2, radius=1)
        page.goto(guarded.url)
        page.fill("#token", "wrong")
        page.press("#token", "Enter")
        expect(page.locator("#refusal")).to_have_text("That token was refused.")
        page.fill("#token", token)
        page.press("#token", "Enter")
        expect(page.locator("#maps")).to_contain_text("private")
    assert all(url.startswith(guarded.url) and token not in url for url in [*urls, page.url])
