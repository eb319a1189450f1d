"""What each release pickled still opens and gives its numbers, and new pickles bind no layout."""

import copy
import io
import json
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import store_objects
from notebooks import ROOT
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from store_objects import FRAME, X, answer, answers, y

import linclass as lc
from linclass.many_normals.populations import TOLERANCE
from linclass.storage import FORMAT
from linclass.storage.earlier_names import EARLIER_NAMES, PUBLIC, public

STORED = Path(__file__).with_name("stored")
# These were not stored. Each release samples them anew, to within TOLERANCE of the truth.
SAMPLED = [
    *(("likelihood rule for three", key) for key in ("error_matrix", "errors", "tolerance")),
    ("comparison of three", "risks", "quadratic"),
]
each_format = pytest.mark.parametrize("number", range(1, FORMAT + 1))
every_object = cache(store_objects.every_object)


def fixture(number):
    """By name: an object's pickles in two protocols, and the answers that it gave."""
    return pickle.loads((STORED / f"objects/format-{number}.pickle").read_bytes())


def assert_same(found, expected, where):
    if isinstance(expected, dict):
        assert found.keys() >= expected.keys(), where
        for key in expected:
            assert_same(found[key], expected[key], (*where, key))
    elif isinstance(expected, list | tuple):
        for one, other in zip(found, expected, strict=True):
            assert_same(one, other, where)
    elif where in SAMPLED:
        assert found == pytest.approx(expected, abs=2 * TOLERANCE), where
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-9, nan_ok=True), where
    else:
        assert found == expected, where


@each_format
def test_every_public_type_gives_the_answers_of_its_release(number):
    for name, (pickles, then) in fixture(number).items():
        then.pop("repr")  # words may change, and numbers may not
        for opened in map(pickle.loads, pickles):
            again = pickle.loads(pickle.dumps(opened))
            for thing in (opened, again):
                assert_same({key: answer(thing, key) for key in then}, then, [name])
            assert repr(again) == repr(opened)


def test_the_fixtures_have_every_public_type():
    kinds = {type(thing) for thing in every_object().values()}
    classes = [item for name in lc.__all__ if isinstance(item := getattr(lc, name), type)]
    assert {item for item in classes if not issubclass(item, Exception)} <= kinds


@pytest.mark.parametrize("number", range(2, FORMAT + 1))
@pytest.mark.parametrize("name, rows", [("guaranteed", 140), ("batches", 160)])
def test_a_stored_model_knows_its_training_rows(number, name, rows):
    model = pickle.loads(fixture(number)[name][0][-1])
    assert lc.report(model, X[:rows], y[:rows], importance=False).method == "cross-validated"
    if model.fingerprints_:
        assert (
            lc.report(
                model, X[:140] + np.random.default_rng(1).normal(size=(140, 3)), y[:140]
            ).method
            == "new rows"
        )
    with pytest.raises(ValueError, match="rows='new'"):
        lc.report(model, np.r_[X[:100], X[:40] + 1], np.r_[y[:100], y[:40]])


class Raw:
    """Stands for any public object, and keeps its state as it was stored."""

    def __init__(self, *kind):
        self.state = kind

    def __setstate__(self, state):
        self.state = state


class Watcher(pickle.Unpickler):
    """Opens a pickle as `Raw` objects, and lists the modules that it names."""

    def __init__(self, stored):
        super().__init__(io.BytesIO(stored))
        self.modules = set()
        self.found = self.load()

    def find_class(self, module, name):
        self.modules.add(module)
        return Raw if module == "linclass.storage" else super().find_class(module, name)


def keys_of(value):
    value = value.state if isinstance(value, Raw) else value
    if isinstance(value, dict):
        return {key: keys_of(item) for key, item in value.items()}
    return [keys_of(item) for item in value[:1]] if isinstance(value, list) else None


def test_a_pickle_names_one_module_of_ours_and_none_of_pandas():
    by_series = lc.AndersonBahadurClassifier(priors=pd.Series(y).value_counts(normalize=True))
    for thing in [*every_object().values(), by_series.fit(FRAME, y)]:
        modules = Watcher(pickle.dumps(thing)).modules
        assert {m for m in modules if not m.startswith("numpy")} - {"builtins"} == {
            "linclass.storage"
        }


def test_the_state_does_not_change_without_its_format():
    fresh = store_objects.every_object()  # others have filled in the cached objects
    for name, (pickles, _) in fixture(FORMAT).items():
        now = Watcher(pickle.dumps(fresh[name])).found
        assert keys_of(now) == keys_of(Watcher(pickles[-1]).found), f"{name}: raise FORMAT"


def test_copies_and_joblib_give_the_same_answers(tmp_path):
    joblib.dump(every_object(), tmp_path / "objects")
    for others in (copy.deepcopy(every_object()), joblib.load(tmp_path / "objects")):
        for name, thing in every_object().items():
            assert_same(answers(others[name]), answers(thing), [name])


class Extended(lc.AndersonBahadurClassifier):
    pass


def test_a_users_subclass_stays_one():
    model = Extended().fit(X, y)
    model.note = {"coef": 1}
    opened = pickle.loads(pickle.dumps(model))
    assert type(opened) is Extended and opened.note == {"coef": 1}
    assert (opened.predict_proba(X) == model.predict_proba(X)).all()


def test_no_module_hides_an_earlier_name():
    for module, names in EARLIER_NAMES.items():
        assert not (ROOT / "linclass" / f"{module.replace('.', '/')}.py").exists()
        assert all(public(name) for name, kind in names.items() if kind == PUBLIC)


def test_an_old_pickle_opens_before_anything_is_imported():
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).classes_.tolist())"
    stored = fixture(2)["bayes"][0][-1]
    done = subprocess.run([sys.executable, "-c", script], input=stored, capture_output=True)
    assert done.stdout.strip() == b"['a', 'b']", done.stderr


def test_the_first_releases_objects_go_on_working():
    stored = pickle.loads((STORED / "0.1.0.pickle").read_bytes())
    X, y = load_iris(return_X_y=True)
    assert stored["model"].predict_proba(X) == pytest.approx(stored["probabilities"])
    assert stored["model"].partial_fit(X, y).score(X, y) > 0.9
    pair, rule, frontier, comparison, moments, nearest, report = stored["results"]
    assert all(map(repr, stored["results"]))
    assert (rule.y1, frontier[1].y1) == pytest.approx((pair.minimax().y1, pair.frontier(1).y1[0]))
    assert (comparison.quadratic.predict(X) == pair.quadratic().predict(X)).all()
    assert moments.cov == pytest.approx(np.cov(X.T))
    assert nearest.intervals == pytest.approx(lc.nearest_population(X[70], X, y).intervals)
    assert report.to_frame()["n"].tolist() == [50, 50, 50]


@pytest.fixture(params=sorted(STORED.glob("classifiers/*.pickle")), ids=lambda p: p.stem)
def stored(request):
    return pickle.loads(request.param.read_bytes())


def test_the_same_numbers_then_and_after_another_pickling(stored):
    for name, (opened, rows, then) in stored["fitted"].items():
        for model in (opened, pickle.loads(pickle.dumps(opened))):
            assert (model.predict(rows) == then["predict"]).all(), name
            for method in then.keys() - {"predict"}:
                assert getattr(model, method)(rows) == pytest.approx(then[method]), (name, method)


def test_names_and_the_protected_class_are_kept(stored):
    assert stored["fitted"]["named"][0].feature_names_in_.tolist() == ["u", "v", "w"]
    assert clone(stored["fitted"]["guaranteed"][0]).protected_class == 1


def test_a_model_with_moments_takes_gaps_transforms_and_goes_on_learning(stored):
    model, X, _ = stored["fitted"]["costs"]
    assert model.predict_proba([[np.nan] * 3])[0] == pytest.approx([0.8, 0.2])
    assert model.transform(X).shape == (len(X), 1)
    assert model.partial_fit(stored["rest"], np.ones(20, int)).class_counts_.tolist() == [90, 110]


def test_models_that_were_not_ready(stored):
    for name in ("unfitted", "waiting"):
        with pytest.raises(NotFittedError):
            stored[name].predict(stored["rest"])
    assert stored["unfitted"].get_params()["outliers"] == "auto"
    assert stored["waiting"].partial_fit(stored["rest"], np.ones(20, int)).coef_.shape == (1, 3)


def test_a_json_rule_of_version_1_gives_its_numbers():
    then = json.loads((STORED / "0.4.0-rule.json").read_text())
    model = lc.AndersonBahadurClassifier.from_json(then["rule"])
    assert model.predict_log_proba(load_iris().data[::25]) == pytest.approx(np.array(then["logs"]))
