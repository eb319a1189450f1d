"""Each exercise accepts its own solution and refuses the likely mistakes, in every edition."""

import json
import re

import nbformat
import pytest
from matplotlib import pyplot
from notebooks import ROOT
from sklearn.datasets import load_breast_cancer

import linclass as lc
from linclass.teaching.answers import FILE_VARIABLE
from linclass.teaching.exercises import DESCRIPTION
from linclass.teaching.marks import marks
from linclass.teaching.prose import without_code, without_notebook_text
from linclass.teaching.questions import QUESTIONS

LESSONS = sorted((ROOT / "nbs" / "lessons").glob("*.ipynb"))
# The code cells of the lessons of 0.1.0, each exercise followed by its solution's code.
FIRST_EDITION = json.loads((ROOT / "tests/stored/0.1.0-lessons.json").read_text(encoding="utf-8"))
# Every cell of the lessons of 0.2.0, without outputs.
SECOND_EDITION = nbformat.from_dict(
    json.loads((ROOT / "tests/stored/0.2.0-lessons.json").read_text(encoding="utf-8"))
)
PRESET = re.compile(r'(?:presets?|preset is|[Cc]hoose) "(.*?)"')
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

# For each number: other ways to write the right answer, and the likeliest mistakes.
REPLIES = {
    "egg-error": (["16", "0.16", "15.9 %"], ["84", "1", "0.6%", "2.3", "0.16%"]),
    "fair-cut": (["62", "62g", "62.0 grams"], ["60.5", "59", "63.2", "62 kg"]),
    "equal-errors": (["0.12", "11.8"], ["0.31", "0.08", "0.22", "13"]),
    "false-alarms": (["0.623", "62"], ["2", "18", "38"]),
    "missed-cancers": (["0.5", "50%", "1/2", "0.5127"], ["0.0006", "99.4", "27"]),
    "cost-of-a-miss": (["99 false alarms"], ["98", "100", "0.99"]),
    "broken-cap": (["0.3585", "36"], ["64", "5", "95"]),
    "rows-for-a-promise": (["59 rows"], ["58", "58.4", "60", "20"]),
    "squared-distance": (["5.0"], ["3", "2.24", "61", "17"]),
    "middle-error": (["13", "13.4%", "0.134"], ["6.7", "32", "87", "16"]),
    "common-species": (["0.8", "4/5", "80"], ["75", "50", "25", "20"]),
}


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def exercises_in(cells):
    """The place, name and solution of each exercise."""
    for place, cell in enumerate(cells):
        if found := re.fullmatch(r'ask\("(.*)"\)', cell.source):
            yield place, found[1], cells[place + 1].source


@pytest.fixture
def session(tmp_path, monkeypatch):
    """A namespace in which to run a lesson's cells, with its answers kept in `tmp_path`."""
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "answers.csv"))
    yield {}
    pyplot.close("all")


def test_every_question_is_asked_once():
    asked = [name for path in LESSONS for _, name, _ in exercises_in(cells_of(path))]
    assert asked == list(QUESTIONS)


def test_the_table_of_marks_numbers_the_exercises_as_the_lessons_do():
    numbers = [
        f"Exercise {path.name[0]}.{number}"
        for path in LESSONS
        for cell in cells_of(path)
        for number in re.findall(r"(?m)^#+ Exercise (\d+)", cell.source)
    ]
    assert marks([])[0] == [["Student", "Right", *numbers, "Note"]]


@pytest.mark.parametrize("name", [name for name, q in QUESTIONS.items() if not q.options])
def test_right_numbers_pass_and_likely_mistakes_fail(name):
    right, wrong = REPLIES[name]
    assert [reply for reply in right + wrong if QUESTIONS[name].mark(reply)] == right


@each_lesson
def test_what_a_solution_says_is_accepted_and_no_other_choice(path):
    for _, name, solution in exercises_in(cells_of(path)):
        question, said = (
            QUESTIONS[name],
            re.search(r"Solution</summary>\s+\*\*(.*?)\.\*\*", solution),
        )
        assert question.mark(said[1]), name
        assert [option for option in question.options if question.mark(option)] in ([], [said[1]])


def run_lesson(cells, session):
    """Run the cells and the solutions. Each answer must be accepted, and each named preset exist."""
    named, offered = set(), set()
    solutions = {place: (QUESTIONS[name], text) for place, name, text in exercises_in(cells)}
    for place, cell in enumerate(cells):
        if place in solutions:
            question, text = solutions[place]
            exec(re.search(r"```python\n(.*?)```", text, re.S)[1], session)
            assert question.mark(session.pop("answer")), question
            named.update(PRESET.findall(question.text + question.hint))
        elif cell.cell_type == "code":
            exec(re.sub(r"(?m)^(?=lc\.explore\.)", "shown = ", cell.source), session)
            offered.update(session["shown"].preset.options if "shown" in session else ())
        else:
            named.update(PRESET.findall(cell.source))
    assert named <= offered


def what_is_run(cells):
    """All that `run_lesson` reads."""
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return code, re.findall(r"```python\n(.*?)```", text, re.S), PRESET.findall(text)


@each_lesson
@pytest.mark.filterwarnings("error::UserWarning")  # a class would see it in red
def test_a_lesson_runs_and_accepts_its_solutions(path, session):
    run_lesson(cells_of(path), session)


@pytest.mark.parametrize("lesson", SECOND_EDITION)
@pytest.mark.filterwarnings("error::UserWarning", "ignore:In specimens.*body_mass_g")  # the giant
def test_a_lesson_of_the_second_release_runs_and_accepts_its_solutions(lesson, session):
    if what_is_run(SECOND_EDITION[lesson]) in [what_is_run(cells_of(path)) for path in LESSONS]:
        pytest.skip("the same code as a current lesson")
    run_lesson(SECOND_EDITION[lesson], session)


@pytest.mark.parametrize("lesson", FIRST_EDITION)
def test_a_lesson_of_the_first_release_runs_and_keeps_its_answers(lesson, session):
    for source in FIRST_EDITION[lesson]:
        exec(source, session)
        if source.startswith("# Exercise"):
            exercise = source
            assert not session["exercise"].entry.value
        elif source.startswith("# Solution"):
            assert session["exercise"].check(session["answer"]), source
            exec(exercise, session)
            assert "Right" in session["exercise"].verdict.value


@each_lesson
def test_exercises_are_locked_and_saved_with_their_description(path):
    cells = cells_of(path)
    for place, name, _ in exercises_in(cells):
        assert cells[place].metadata == {"editable": False, "deletable": False}
        saved = cells[place].outputs[0].data[DESCRIPTION]
        assert saved == {"name": name, **QUESTIONS[name].describe()}, "run scripts/notebooks.py"


@each_lesson
def test_the_text_makes_sense_without_a_notebook(path):
    text = "\n".join(cell.source for cell in cells_of(path) if cell.cell_type == "markdown")
    assert "Run All" in text and re.search(r"<!-- edition \d+ -->", text)
    assert not re.search(
        r"Run All|`|\bcells? (above|below)", without_code(without_notebook_text(text))
    )


@each_lesson
def test_the_chapters_that_a_lesson_names_exist(path):
    titles = {cells_of(page)[0].source.splitlines()[0] for page in ROOT.glob("nbs/book/*.ipynb")}
    named = re.findall(r'"(.*?)"', cells_of(path)[-1].source.partition(" in the chapter")[2])
    assert named and {f"# {name}" for name in named} <= titles


def test_doing_what_a_hint_says_shows_a_figure_that_is_accepted():
    X, benign = load_breast_cancer(return_X_y=True)
    criteria = lc.explore.criteria(
        lc.NormalPair.from_samples(X[benign == 1, :2], X[benign == 0, :2])
    )
    criteria.move(cap=0.02, prior=0.99, cost=1)
    assert QUESTIONS["false-alarms"].mark(criteria.readout["errors, fixed error"].split()[0])
    assert QUESTIONS["missed-cancers"].mark(criteria.readout["errors, Bayes"].split()[-1])

    frontier = lc.explore.frontier().start_at("Crossed ellipses", t=0.31)
    assert all(QUESTIONS["equal-errors"].mark(frontier.readout[f"error {k}"]) for k in (1, 2))
    assert frontier.start_at("Worse than a coin", t=1.3).readout["sum"] > 1
    bayes = lc.explore.bayes().start_at("Worse than a coin", prior=0.9)
    assert bayes.readout["best"] == "a constant rule"
    challenge = lc.explore.rule().start_at(angle=10, cut=0.3)  # from the teacher's notes
    assert all(float(challenge.readout[f"error {k}"]) < 0.13 for k in (1, 2))
    row = lc.explore.populations().start_at("Three in a row")
    assert row.sliders["equalise"].value == 1  # as the hint says
    shown = [list(row.frame(equalise=end).readout.values())[:2] for end in (0, 1)]
    assert shown == [["31.7%", "21.2%"], ["22.0%", "22.0%"]]  # as the solution says


def test_what_happens_is_what_lessons_3_and_5_say():
    X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    X = X[["mean area", "area error", "mean concavity"]]
    y = benign.map({1: "benign", 0: "malignant"})
    shown = lc.explore.data(X, y).frame(cap=0.05).readout["error on malignant"]
    assert shown.startswith("formula 0.050") and round(float(shown.split()[-1]), 2) == 0.02
    model = lc.AndersonBahadurClassifier(
        "fixed_error", protected_class="malignant", outliers="keep"
    )
    false_alarms, misses = lc.report(model.fit(X, y), X, y).errors
    assert misses < 0.045 and false_alarms > 0.1

    box = lc.explore.broken()
    whole, most, nothing = (box.frame(removed=share).readout for share in (0, 75, 100))
    assert "III 99%" in whole["posteriors"] and nothing["posteriors"].count("17%") == 6
    assert max(map(int, re.findall(r"(\d+)%", most["posteriors"]))) < 50
