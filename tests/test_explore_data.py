"""The explorer for a user's own data."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from marks import overflowing_text, strays
from PIL import Image
from scipy.stats import norm

import linclass as lc

X, EPOCH = lc.datasets.load_skulls(as_frame=True)
FRAME = X.assign(epoch=EPOCH)
COUNTS = np.arange(150)


def errors(panel):
    return [text for name, text in panel.readout.items() if name.startswith("error on")]


def figures(panel):
    """Each class's error by formula and by count."""
    return [[float(part.split()[1]) for part in text.split(",")] for text in errors(panel)]


def test_marks_stay_in_view_at_every_position_on_the_penguins():
    panel = lc.explore.data(*lc.datasets.load_penguins())
    caps = [{"cap": step / 200} for step in range(1, 101)]
    assert [f for preset in panel.presets for f in strays(panel, preset, caps, True)] == []


def test_a_row_number_is_found_after_shuffling_and_filtering_and_in_an_array():
    frame = FRAME.assign(n=COUNTS).sample(frac=0.7, random_state=0)
    with pytest.raises(ValueError, match="column '4'"):
        lc.explore.data(frame.drop(columns="epoch").to_numpy(), frame["epoch"])


def test_columns_are_chosen_and_shown():
    frame = FRAME.assign(id=COUNTS, site="Thebes")
    panel = lc.explore.data(frame, "epoch", columns=["bl", "mb"])
    assert panel.readout["columns used"] == "bl, mb"
    assert errors(panel) == errors(lc.explore.data(X.to_numpy(), list(EPOCH), columns=[0, 2]))
    assert lc.explore.data(frame, "epoch", columns="id").readout["like a row number"] == "id"
    with pytest.raises(ValueError, match="columns must be among .* not 'width'"):
        lc.explore.data(frame, "epoch", columns=["width"])


def test_rows_and_labels_give_what_a_frame_and_its_label_give():
    expected = lc.explore.data(FRAME, "epoch").readout
    assert lc.explore.data(X, EPOCH).readout == expected
    assert lc.explore.data(FRAME, FRAME["epoch"]).readout == expected


def test_either_class_can_be_capped():
    two = FRAME[EPOCH.isin(["c4000BC", "cAD150"])]
    assert lc.explore.data(two, "epoch").presets == ["c4000BC and cAD150", "cAD150 and c4000BC"]
    panel = lc.explore.data(two, "epoch", protected_class="c4000BC")
    rule = lc.NormalPair.from_samples(X[:30], X[120:]).fixed_error(error1=0.1)
    counted = np.mean(rule.predict(X[120:]) == 1)
    assert panel.sliders["cap"].description == "cap on c4000BC"
    assert panel.readout["error on cAD150"] == f"formula {rule.error2:.3f}, counted {counted:.3f}"
    with pytest.raises(ValueError, match="protected_class must be one of"):
        lc.explore.data(two, "epoch", protected_class="c200BC")


def test_too_few_rows_are_said_to_be_too_few():
    with pytest.raises(ValueError, match="'c3300BC' has too few rows: 4, for 4 columns"):
        lc.explore.data(FRAME[:34], "epoch")
    assert "with 9 for 4 columns" in lc.explore.data(FRAME[:39], "epoch").readout["too few rows"]
    panel = lc.explore.data(FRAME[:61], "epoch")
    assert panel.preset.value == "c3300BC and c4000BC"
    panel.preset.value = "c1850BC and c4000BC"
    assert "'c1850BC' has too few rows" in panel.readout["cannot be drawn"]


def test_faults_are_named():
    with pytest.raises(ValueError, match="^Column 'epoch' has only one class, 'c4000BC';"):
        lc.explore.data(FRAME[:30], "epoch")
    with pytest.raises(ValueError, match="column 'species'"):
        lc.explore.data(FRAME, "species")
    named = FRAME.set_axis([f"skull {i}" for i in COUNTS])
    with pytest.raises(ValueError, match="infinity in column 'bh', row 'skull 3'"):
        lc.explore.data(named.assign(bh=named.bh.mask(COUNTS == 3, np.inf)), "epoch")
    with pytest.raises(ValueError, match="missing label .* row 'skull 3'"):
        lc.explore.data(named.assign(epoch=named.epoch.mask(COUNTS == 3)), "epoch")
    with pytest.warns(UserWarning, match="'bh' has no values in class 'c4000BC'"):
        lc.explore.data(FRAME.assign(bh=X.bh.mask(COUNTS < 30)), "epoch")
    with pytest.raises(ValueError, match="same means"):
        lc.explore.data(np.ones((8, 2)), list("aaaabbbb"))


def test_missing_values_are_taken_and_counted():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 1500)
    rows = rng.normal(size=(3000, 3)) + rng.normal(size=(3000, 1)) + np.outer(y, [2, 0, 0])
    missing = rng.random(rows.shape) < 0.25
    panel = lc.explore.data(pd.DataFrame(rows).astype("Float64").mask(missing), y)
    assert panel.readout["missing"].startswith(f"{missing.sum():,} of 9,000 values (24%)")
    mean, cov = np.array([2, 0, 0]), np.eye(3) + 1
    seen, counts = np.unique(~missing[~missing.all(axis=1)], axis=0, return_counts=True)
    distances = np.sqrt([mean[o] @ np.linalg.solve(cov[o][:, o], mean[o]) for o in seen])
    truth = np.average(norm.sf(distances + norm.ppf(0.1)), weights=counts)
    assert figures(panel)[0] == pytest.approx([truth, truth], abs=0.04)
    assert figures(panel)[1] == pytest.approx([0.1, 0.1], abs=0.015)
    assert lc.explore.data(np.ma.array(rows, mask=missing), y).readout == panel.readout


def test_the_cap_holds_on_a_sample_of_the_rows_when_nearly_each_has_its_own_pattern():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [5000, 2000])
    rows = rng.normal(size=(7000, 25)) * (1 + y[:, None]) + y[:, None]
    panel = lc.explore.data(np.where(rng.random(rows.shape) < 0.4, np.nan, rows), y)
    (formula, counted), capped = figures(panel)
    assert panel.readout["counted on"] == "3,200 rows taken at random"
    assert counted == pytest.approx(formula, abs=0.025)
    assert capped == pytest.approx([0.1, 0.1], abs=0.025)


def test_one_value_of_a_column_is_too_few_and_is_not_taken_for_a_constant():
    panel = lc.explore.data(X.assign(mb=X.mb.mask(COUNTS < 29))[:60], EPOCH[:60])
    assert "no spread" not in panel.readout and "with 1 of mb" in panel.readout["too few rows"]


def test_a_row_that_has_only_a_constant_is_still_judged():
    rows = X[:60].mask(np.c_[COUNTS[:60] % 9 == 0].repeat(4, axis=1)).assign(one=1.0)
    panel = lc.explore.data(rows, EPOCH[:60])
    assert strays(panel, panel.presets[0], whole_lines=True) == []


def test_an_accident_of_the_sample_is_not_an_error_of_zero():
    two = FRAME[:60].assign(fractures=COUNTS[:60] // 30)
    panel = lc.explore.data(two, "epoch")
    assert "no spread" in panel.readout and "0.000" not in " ".join(errors(panel))
    assert "counted 0 of 30 (the truth may be up to 0.095)" in errors(panel)[0]


def test_names_stay_text_and_long_ones_fit():
    names = {"c1850BC": "<b>" + "W" * 150, "c200BC": r"$\bad{$" + "W" * 150}
    frame = pl.from_dict(FRAME.replace({"epoch": names}).to_dict("list"))
    panel = lc.explore.data(frame, "epoch")
    assert "error on &lt;b&gt;" in panel.text.value and overflowing_text(panel) == []
    still = np.asarray(Image.open(io.BytesIO(panel._repr_mimebundle_()["image/png"])).convert("L"))
    assert still[340:, [0, -1]].min() > 240
