"""The public data sets: one CSV each with a `label` column, and tasks.json beside them."""

import json
import os
from pathlib import Path

import pandas as pd


def folder():
    return Path(os.environ["LINCLASS_DATA"])


def read(name):
    return pd.read_csv(folder() / f"{name}.csv", keep_default_na=False)


def two_class_tasks():
    """Each task's name, features, and labels: 0 for its first class and 1 for its second."""
    for task in json.loads((folder() / "tasks.json").read_text()):
        frame, label = read(task["name"]), task.get("label", "label")
        frame = frame[frame[label].isin(task["first"] + task["second"])]
        X = frame.drop(columns=[label, *task.get("drop", [])]).to_numpy(float)
        yield task["name"], X, frame[label].isin(task["second"]).to_numpy(int)
