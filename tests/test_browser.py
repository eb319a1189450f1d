"""The lessons in a real browser, served by `linclass teach` on this machine."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from notebooks import ROOT
from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="no browser: install Chromium, or set CHROMIUM to its path"
)
each_lesson = pytest.mark.parametrize(
    "lesson", sorted(path.name for path in (ROOT / "nbs" / "lessons").glob("*.ipynb"))
)
expect.set_options(timeout=90_000)


@contextmanager
def served(folder, *options):
    """Run `linclass teach`, and give its address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    script = "from linclass.teaching.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        script,
        "teach",
        folder / "lessons",
        "--no-browser",
        f"--port={port}",
    ]
    private = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"} | private
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, *options], stdout=output, stderr=output, env=environment
        )
    try:
        deadline = time.monotonic() + 120
        while not (found := re.search(r"http://(127\.0\.0\.1|localhost):\d+/\S*", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield urlsplit(found[0]), psutil.Process(server.pid)
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with served(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(tmp_path_factory.mktemp("app"), "--app") as server:
        yield server


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(90_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        yield page
        browser.close()


def use_the_lesson(page, lesson):
    """Move a slider in each panel, and answer an exercise."""
    source = (ROOT / "nbs" / "lessons" / lesson).read_text(encoding="utf-8")
    panels, exercises = page.locator(".linclass-panel"), page.locator(".linclass-exercise")
    expect(panels).to_have_count(len(re.findall(r'"lc\.explore\.', source)))
    expect(exercises).to_have_count(source.count("= Exercise("))
    for panel in panels.all():
        panel.scroll_into_view_if_needed()
        picture, readout = panel.locator("img"), panel.get_by_role("status")
        expect(picture).to_have_js_property("naturalWidth", 880)
        before = picture.get_attribute("src"), readout.text_content()
        panel.locator(".noUi-handle").first.press("End")
        expect(picture).not_to_have_attribute("src", before[0])
        expect(readout).not_to_have_text(before[1])
        assert panel.bounding_box()["height"] < 560  # what JupyterLab leaves of 720 pixels
    exercise = exercises.filter(has=page.locator("input")).first
    exercise.locator("input").fill("-7")
    exercise.get_by_role("button").click()
    expect(exercise).to_contain_text("Hint")
    expect(page.get_by_text("Traceback")).to_have_count(0)


@each_lesson
def test_in_jupyterlab(page, lab, lesson):
    url = lab[0]
    page.goto(f"http://127.0.0.1:{url.port}/lab/workspaces/{lesson[0]}/tree/{lesson}?{url.query}")
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    use_the_lesson(page, lesson)


@each_lesson
def test_in_voila(page, app, lesson):
    page.goto(f"http://127.0.0.1:{app[0].port}/voila/render/{lesson}")
    use_the_lesson(page, lesson)
    expect(page.get_by_text("import Exercise")).to_have_count(0)


def test_a_fast_drag_ends_on_the_last_value_with_no_backlog(page, app):
    page.goto(f"http://127.0.0.1:{app[0].port}/voila/render/1_two_errors.ipynb")
    panel = page.locator(".linclass-panel").nth(1)
    expect(panel.get_by_role("status")).to_contain_text("t1: 0.5")
    panel.scroll_into_view_if_needed()
    panel.locator("img").evaluate(
        """image => {
            window.pictures = 0;
            new MutationObserver(() => window.pictures++).observe(image, {attributeFilter: ["src"]});
        }"""
    )
    panel.locator(".noUi-target").evaluate(  # the events of a drag, faster than any hand
        """target => {
            const handle = target.querySelector(".noUi-handle"), box = target.getBoundingClientRect();
            const send = (type, share) => handle.dispatchEvent(new MouseEvent(type, {
                bubbles: true, buttons: 1, clientX: box.left + share * box.width, clientY: box.top,
            }));
            send("mousedown", 0.5);
            for (let step = 1; step <= 100; step++) send("mousemove", 0.5 - step / 200);
            send("mouseup", 0);
        }"""
    )
    expect(panel.locator(".widget-readout")).to_have_text("\N{MINUS SIGN}0.50")
    expect(panel.get_by_role("status")).to_contain_text("t1: -0.1354")  # the weight at that end
    assert 1 <= page.evaluate("window.pictures") <= 5  # of a hundred positions


def test_the_servers_are_private(lab, app):
    for url, process in (lab, app):
        sockets = [one.laddr for one in process.net_connections() if one.status == "LISTEN"]
        assert url.port in {one.port for one in sockets} and {one.ip for one in sockets} == {
            "127.0.0.1"
        }
    connection = HTTPConnection("127.0.0.1", lab[0].port)
    connection.request("GET", "/api/contents")
    assert connection.getresponse().status == 403 and lab[0].query.startswith("token=")
