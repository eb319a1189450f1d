"""The lessons in a real browser, served by `linclass teach` on this machine."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil
import pytest
from check_site import CHROMIUM, chromium
from nbformat import v4
from notebooks import KERNEL, ROOT
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="no browser: install Chromium, or set CHROMIUM to its path"
)
LESSONS = sorted(path.name for path in (ROOT / "nbs" / "lessons").glob("*.ipynb"))
PATIENCE = 90_000  # milliseconds
expect.set_options(timeout=PATIENCE)


class Server(NamedTuple):
    port: int
    token: str
    folder: Path
    process: psutil.Process

    def address(self, path):
        return f"http://127.0.0.1:{self.port}{path}?token={self.token}"

    def status(self, path):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", path)
            return connection.getresponse().status


def contrary_user(home):
    """The environment of a user whose own configuration points everywhere but at the lessons."""
    elsewhere = {"root_dir": str(home), "preferred_dir": str(home / "gone")}
    settings = {
        "jupyter_server_config": {
            "ServerApp": {**elsewhere, "default_url": "/tree"},
            "FileContentsManager": elsewhere,
            "MappingKernelManager": {"root_dir": str(home)},
        },
        "jupyter_lab_config": {"ServerApp": elsewhere, "LabApp": {"default_url": "/doc"}},
        "voila": {
            "Voila": {"root_dir": str(home), "token": ""},
            "ContentsManager": elsewhere,
            "VoilaConfiguration": {"strip_sources": False},
        },
    }
    (home / "CONFIG").mkdir()
    for name, config in settings.items():
        (home / "CONFIG" / f"{name}.json").write_text(json.dumps(config))
    private = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    return {key: value for key, value in os.environ.items() if key != "MPLBACKEND"} | private


@contextmanager
def served(home, *options):
    """Run `linclass teach`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder, log = home / "week 1", home / "server.log"
    script = "from linclass.teaching.cli import main; main()"
    command = [sys.executable, "-c", script, "teach", folder, "--no-browser", f"--port={port}"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, *options], stdout=output, stderr=output, env=contrary_user(home)
        )
    try:
        deadline = time.monotonic() + 120
        while not (found := re.search(r"127\.0\.0\.1:(\d+)/\S*token=(\w+)\s", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield Server(int(found[1]), found[2], folder, psutil.Process(server.pid))
    finally:
        server.terminate()
        try:
            server.wait(60)
        finally:
            server.kill()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with served(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(tmp_path_factory.mktemp("app"), "--app") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A new viewer's page, which must ask no other host for anything."""
    remote, asked = re.compile(r"^https?://(?!127\.0\.0\.1)"), []
    with closing(browser.new_page(viewport={"width": 1280, "height": 720})) as page:
        page.set_default_timeout(PATIENCE)
        page.route(remote, lambda route: route.abort())
        page.on("request", lambda request: asked.append(request.url))
        yield page
    assert not list(filter(remote.match, asked))


def command(page, menu, name):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{name}"]').click()


def run_all(page):
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    command(page, "Run", "runmenu:run-all")


def answer(exercise, reply):
    exercise.get_by_role("textbox").fill(reply)
    exercise.get_by_role("button").click()


def clipped_labels(panel):
    return panel.locator(".widget-label").evaluate_all(
        "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.textContent)"
    )


def use_the_lesson(page, lesson):
    """Move a slider in each panel, and answer an exercise wrongly."""
    source = (ROOT / "nbs" / "lessons" / lesson).read_text(encoding="utf-8")
    panels, exercises = page.locator(".linclass-panel"), page.locator(".linclass-exercise")
    expect(panels).to_have_count(source.count('"lc.explore.'))
    expect(exercises).to_have_count(source.count('"ask('))
    for panel in panels.all():
        panel.scroll_into_view_if_needed()
        picture, readout = panel.locator("img"), panel.get_by_role("status")
        expect(picture).to_have_js_property("naturalWidth", 880)
        before = picture.get_attribute("src"), readout.text_content()
        panel.locator(".noUi-handle").first.press("End")
        expect(picture).not_to_have_attribute("src", before[0])
        expect(readout).not_to_have_text(before[1])
        assert panel.bounding_box()["height"] < 560  # what JupyterLab leaves of 720 pixels
        assert clipped_labels(panel) == []
    exercise = exercises.filter(has=page.get_by_role("textbox")).first
    answer(exercise, "-7")
    expect(exercise).to_contain_text("Hint")
    expect(page.get_by_text("Traceback")).to_have_count(0)
    return exercises


def test_a_student_answers_saves_and_comes_back(page, lab):
    page.goto(lab.address("/"))  # opens the first lesson
    run_all(page)
    exercises = use_the_lesson(page, LESSONS[0])
    number, choice = exercises.nth(1), exercises.nth(2)
    expect(number).to_contain_text("in g, to within 0.1")
    answer(number, "60.5")
    expect(number).to_contain_text("Not yet")
    answer(number, "62 g")
    choice.get_by_role("radio").last.check()
    expect(choice).to_contain_text("Right")

    frontier = page.locator(".linclass-panel").nth(1)
    frontier.get_by_role("combobox").select_option("Worse than a coin")
    frontier.get_by_role("button", name="Reset").click()
    expect(frontier.get_by_role("combobox")).to_have_value("Crossed ellipses")

    cells = page.locator(".jp-Cell").count(), page.locator(".jp-CodeCell").count()
    controls = ["button", "input[type=radio]", "select", ".noUi-handle"]
    for control in (page.locator(f".linclass-keys {kind}").first for kind in controls):
        for key in "maxdd":  # in a cell: to Markdown, insert, cut and delete
            control.press(key)
        assert not page.get_by_role("dialog").all_inner_texts(), control
    assert (page.locator(".jp-Cell").count(), page.locator(".jp-CodeCell").count()) == cells

    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        number.get_by_role("textbox").press("ControlOrMeta+s")
    command(page, "Kernel", "kernelmenu:shutdown")
    page.get_by_text("No Kernel").first.wait_for()
    page.reload()
    expect(page.locator(".jp-RenderedImage img")).to_have_count(2)
    expect(page.get_by_text("Run the lesson to answer here")).to_have_count(5)
    expect(page.get_by_text("Error displaying widget")).to_have_count(0)

    run_all(page)
    expect(number.get_by_role("textbox")).to_have_value("62 g")
    expect(number).to_contain_text("Right")
    expect(choice.get_by_role("radio").last).to_be_checked()
    assert (lab.folder / "my-answers.csv").read_text("utf-8").count("fair-cut,62 g,right") == 1


def test_a_teachers_own_data_with_gaps_and_a_class_that_is_too_small(page, lab):
    source = """
        import linclass as lc
        X, y = lc.datasets.load_skulls(as_frame=True)
        X, y = X.mask(X % 11 == 0), y.replace("c4000BC", "<i>$old$</i> skulls of the predynastic period")
        lc.explore.data(X[:62], y[:62], protected_class=y[0])
    """
    nbformat.write(
        v4.new_notebook(cells=[v4.new_code_cell(source)], metadata={"kernelspec": KERNEL}),
        lab.folder / "own.ipynb",
    )
    page.goto(lab.address("/lab/workspaces/own/tree/own.ipynb"))
    run_all(page)
    panel = page.locator(".linclass-panel")
    picture, readout = panel.locator("img"), panel.get_by_role("status")
    expect(readout).to_contain_text(re.compile(r"error on <i>\$old\$</i>.*mb, bh, bl, nh.*missing"))
    expect(picture).to_have_js_property("naturalWidth", 880)
    assert clipped_labels(panel) == []
    drawn = picture.get_attribute("src")
    panel.get_by_role("combobox").select_option(index=1)
    expect(readout).to_contain_text("'c1850BC' has too few rows")
    expect(picture).not_to_have_attribute("src", drawn)
    panel.get_by_role("button", name="Reset").click()
    expect(readout).to_contain_text("error on c3300BC")


@pytest.mark.parametrize("lesson", LESSONS[1:])  # the tests below use the first
def test_in_the_app(page, app, lesson):
    page.set_viewport_size({"width": 880, "height": 720})  # as narrow as a notebook in JupyterLab
    page.goto(app.address(f"/voila/render/{lesson}"))
    use_the_lesson(page, lesson)
    text = page.locator("#rendered_cells").evaluate(  # folded solutions too
        "page => (page.querySelectorAll('script').forEach(one => one.remove()), page.textContent)"
    )
    assert "Solution" in text and not re.search(r"Run All|answer =|import ", text)


def test_each_viewer_of_the_app_has_their_own_answers(page, app):
    teachers = app.folder / "my-answers.csv"
    teachers.write_text("today,fair-cut,61,wrong,\n")
    exercise = page.locator(".linclass-exercise").nth(1)

    def open_the_lesson():
        page.goto(app.address("/"))
        assert "token" not in page.url
        page.get_by_role("link", name="Lesson 1").click()
        return exercise.get_by_role("textbox")

    expect(open_the_lesson()).to_have_value("")
    answer(exercise, "62")
    expect(exercise).to_contain_text("Right")
    page.go_back()
    expect(page.get_by_text("Download my answers")).to_be_visible()
    expect(open_the_lesson()).to_have_value("62")

    page.goto(app.address("/"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my answers").click()
    assert len(lines := download.value.path().read_text("utf-8").splitlines()) == 2
    page.get_by_role("button", name="start with empty boxes").click()
    expect(page.get_by_text("no answers yet")).to_be_visible()
    assert any(lines[1] in path.read_text("utf-8") for path in app.folder.glob("app-answers/*"))
    assert teachers.read_text() == "today,fair-cut,61,wrong,\n"


def test_a_fast_drag_ends_on_the_last_value_with_no_backlog(page, app):
    page.goto(app.address(f"/voila/render/{LESSONS[0]}"))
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
            for (let step = 1; step <= 100; step++) send("mousemove", 0.5 - step / 180);
            send("mouseup", -0.1);  // past the end, since events round to whole pixels
        }"""
    )
    expect(panel.locator(".widget-readout")).to_have_text("\N{MINUS SIGN}0.50")
    expect(panel.get_by_role("status")).to_contain_text("t1: -0.1354")  # the weight at that end
    assert 1 <= page.evaluate("window.pictures") <= 5  # of a hundred positions


def test_the_servers_are_private(lab, app):
    for server in (lab, app):
        listening = [
            one.laddr for one in server.process.net_connections() if one.status == "LISTEN"
        ]
        assert server.port in {one.port for one in listening}
        assert {one.ip for one in listening} == {"127.0.0.1"}
    assert lab.status("/api/contents") == 403
    (app.folder / "photo.png").write_bytes(b"private")
    for path in ("/", "/answers", f"/voila/render/{LESSONS[0]}", "/voila/files/photo.png"):
        assert app.status(path) == app.status(f"{path}?token=wrong") == 302  # to the login page
    assert app.status(f"/voila/files/photo.png?token={app.token}") == 200


def test_the_app_asks_a_newcomer_for_its_token(page, app):
    page.goto(f"http://127.0.0.1:{app.port}/")
    page.locator("input[type=password]").first.fill(app.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("listitem")).to_have_count(len(LESSONS))
