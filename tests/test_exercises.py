"""A reply is read as it was meant, and is never lost."""

import csv
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notebooks import ROOT

from linclass.teaching.answers import FILE_VARIABLE, last_answer, record
from linclass.teaching.exercises import Exercise, ask
from linclass.teaching.marking import Question
from linclass.teaching.questions import QUESTIONS


@pytest.fixture
def answers(tmp_path, monkeypatch):
    monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / "answers.csv"))
    return tmp_path / "answers.csv"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@given(st.integers(20, 980), st.integers(-15, 15))
def test_a_percentage_is_marked_alike_however_it_is_written(tenths, off):
    question, reply = Question("", tenths / 10, "", "%", 1), (tenths + off) / 10
    ways = [f"{reply}%", f"{reply} percent", f"{reply / 100:.3f}", f"{reply}%".replace(".", ",")]
    assert {question.mark(way) for way in ways} == {abs(off) <= 10}
    limits = question.describe()
    assert (limits["low"] <= reply <= limits["high"]) == (abs(off) <= 10)


@given(st.text())
def test_any_text_is_marked_and_kept(tmp_path_factory, reply):
    assert Question("", 1e9, "").mark(reply) in (False, None)
    path = tmp_path_factory.mktemp("answers") / "answers.csv"
    record(path, "name", reply, "wrong", "Why?")
    assert last_answer(path, "name") == " ".join(reply.split()) and len(rows_of(path)) == 1


def test_the_answers_that_0_2_0_wrote_come_back_and_are_only_added_to(answers):
    shutil.copy(ROOT / "tests/stored/0.2.0-my-answers.csv", answers)
    theirs, last = answers.read_bytes(), {row["exercise"]: row for row in rows_of(answers)}
    own = Exercise(1 / 3, "Divide.", tolerance=0.01, text="What is a third?")
    assert len(last) == 25
    for name, row in last.items():
        exercise = ask(name) if name in QUESTIONS else own
        assert exercise.entry.value == row["answer"]
        assert ("Right." in exercise.verdict.value) == (row["verdict"] == "right")
    assert answers.read_bytes() == theirs
    ask("egg-error").entry.value = "16"
    assert answers.read_bytes().startswith(theirs) and ask("egg-error").entry.value == "16"


def test_a_script_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("linclass.teaching.answers.get_ipython", lambda: None)
    assert ask("fair-cut").check(62) and not list(tmp_path.iterdir())
