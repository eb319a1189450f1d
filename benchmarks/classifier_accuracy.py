"""The classifier's errors on public data, with default settings, beside standardised rivals."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tasks import other_tasks, two_class_tasks

import linclass as lc

Model = lc.AndersonBahadurClassifier


def standardised(model):
    return make_pipeline(StandardScaler(), model)


def rivals(class_weight=None):
    logistic = LogisticRegression(class_weight=class_weight, max_iter=1000)
    return [*map(standardised, [LDA(), LDA(solver="lsqr", shrinkage="auto"), logistic])]


def cross_validated(model, X, y, worst):
    """Percent wrong, overall or in the worse class, over 10 repeats of 5 folds."""
    errors = []
    for seed in range(10):
        folds = StratifiedKFold(5, shuffle=True, random_state=100 + seed)
        wrong = cross_val_predict(model, X, y, cv=folds) != y
        errors.append(max(wrong[y == k].mean() for k in (0, 1)) if worst else wrong.mean())
    return 100 * np.mean(errors)


def with_means(measure):
    """A row for each task, their mean, and the mean on tasks that the defaults were not chosen on."""
    rows = []
    for name, X, y in two_class_tasks():
        rows.append(measure(X, y))
        yield [name, *rows[-1]]
    yield ["**mean**", *np.mean(rows, axis=0)]
    rows = [measure(X, y) for _, X, y in other_tasks()]
    yield [f"mean of {len(rows)} other tasks", *np.mean(rows, axis=0)]


def minimax():
    """Worst-class error, %"""

    def measure(X, y):
        ours, *theirs = (
            cross_validated(m, X, y, True) for m in [Model("minimax"), *rivals("balanced")]
        )
        return [ours, *theirs, round(ours - min(theirs), 1)]

    yield ["task", "minimax", "LDA", "shrinkage LDA", "balanced logistic", "behind the best rival"]
    yield from with_means(measure)


def bayes():
    """Overall error, %"""

    def measure(X, y):
        ours, *theirs = (cross_validated(m, X, y, False) for m in [Model(), *rivals()])
        return [ours, *theirs, round(ours - theirs[0], 1)]

    yield ["task", "Bayes", "LDA", "shrinkage LDA", "logistic", "behind LDA"]
    yield from with_means(measure)


def logistic_with_cap(train, labels, X):
    """Logistic regression, cut at the lowest score of 75 protected rows that it did not see."""
    model = standardised(LogisticRegression(max_iter=1000)).fit(train[:-75], labels[:-75])
    return model.decision_function(X) >= model.decision_function(train[-75:]).min() - 1e-9


def cap():
    """A 5% cap, %"""

    def measure(X, y):
        rng, labels, results = np.random.default_rng(100), np.repeat([0, 1], 150), []
        for protected in [y == 1, y == 0] * 100:
            train = np.r_[rng.choice(X[~protected], 150), rng.choice(X[protected], 150)]
            picks = (
                Model("fixed_error").fit(train, labels).predict(X),
                logistic_with_cap(train, labels, X),
            )
            broken = [np.mean(pick[protected] == 0) > 0.05 for pick in picks]
            results.append(broken + [np.mean(pick[~protected]) for pick in picks])
        return 100 * np.mean(results, axis=0)

    yield ["task", "fits that break it", "logistic's", "other class's error", "logistic's"]
    yield from with_means(measure)


TABLES = [minimax, bayes, cap]
