"""Estimators for scikit-learn.

A sample is one case. ``X`` is a list or Series of sequences, or a table of events, whose cases are
taken in order of first appearance. Cross-validation splits rows, so give it sequences.
"""

import json
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ethogram import _frames, _native, _reading
from ethogram._errors import LogError
from ethogram._population import Method, fit
from ethogram._reading import Reading

__all__ = ["BehaviorTypes", "MagicVectors"]


class _OnLogs(BaseEstimator):
    case: str | None
    action: str | None
    time: str | None
    reading: Reading | None

    def _options(self) -> Any:
        named = _reading.checked({"case": self.case, "action": self.action, "time": self.time})
        return {**_reading.checked(self.reading or {}), **named}

    def _by_case(self, X: Any, features: NDArray[np.float64]) -> Any:
        """``set_output`` would give the cases the index of a table of events, unless they have their own."""
        wanted = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        if wanted != "pandas" or _reading.holds_sequences(_samples(X)):
            return features
        import pandas

        return pandas.DataFrame(features)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


def _samples(X: Any) -> Any:
    if isinstance(X, list | tuple) and _reading.paths_in(X):
        raise LogError("X is a list of texts; give a list of sequences, each a list of actions")
    # A ColumnTransformer hands over a column of sequences as a frame.
    return _frames.columns_of(X)[0][1] if len(getattr(X, "columns", ())) == 1 else X


def _aligned(X: Any, log: _reading.Log) -> None:
    """What was left out must not shift a case's row."""
    if _reading.holds_sequences(X):
        if missing := len(X) - log.native.case_count():
            raise LogError(f"{missing} of the {len(X)} sequences have no actions; remove them")
    elif any(
        part["reason"] in ("no_action", "empty_case") for part in json.loads(log.native.summary())["left_out"]
    ):
        raise LogError("some rows have no action, which could shift the cases' order; drop them first")


class BehaviorTypes(ClusterMixin, TransformerMixin, _OnLogs):
    """Clusters cases into behavior types. The arguments are those of ``ethogram.fit``.

    Attributes:
        population_: The ``ethogram.Population``.
        labels_: Each fitted case's type, as its position in ``population_.types``.
    """

    pace = True
    """What an estimator that was pickled without it has."""

    def __init__(
        self,
        types: int | None = None,
        *,
        method: Method = "mixture",
        bandwidth: float | None = None,
        pace: bool = True,
        seed: int = 0,
        case: str | None = None,
        action: str | None = None,
        time: str | None = None,
        reading: Reading | None = None,
    ) -> None:
        self.types, self.method, self.bandwidth, self.seed = types, method, bandwidth, seed
        self.pace = pace
        self.case, self.action, self.time, self.reading = case, action, time, reading

    def fit(self, X: Any, y: object = None) -> Self:
        population = fit(
            X := _samples(X),
            types=self.types,
            method=self.method,
            bandwidth=self.bandwidth,
            pace=self.pace,
            seed=self.seed,
            **self._options(),
        )
        fitted = population._assigned(None, {})
        _aligned(X, fitted.log)
        self.population_ = population
        self.labels_ = self._labels(fitted.native.table())
        return self

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Each case's type."""
        return self._labels(self._assign(X).table())

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each case's chance of every type, with a column for each of ``population_.types``."""
        return np.column_stack([np.asarray(column) for column in self._assign(X).chances(None).columns[1:]])

    def transform(self, X: Any) -> Any:
        """The same chances, as features for a later step of a pipeline."""
        return self._by_case(X, self.predict_proba(X))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([kind.name for kind in self.population_.types], dtype=object)

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Each case's surprise in bits a step, negated so that higher is more usual."""
        return -np.asarray(self._assign(X).table()["surprise"])

    def score(self, X: Any, y: object = None) -> float:
        """The mean of ``score_samples``, for choosing among settings."""
        return float(self.score_samples(X).mean())

    def _assign(self, X: Any) -> _native.Assigned:
        check_is_fitted(self)
        assigned = self.population_._assigned(X := _samples(X), {})
        _aligned(X, assigned.log)
        return assigned.native

    def _labels(self, table: pa.RecordBatch) -> NDArray[np.int32]:
        names = pa.array([name for name, _ in self.population_._native.shares()], pa.large_string())
        return np.array(pc.index_in(table["type"], names))


class MagicVectors(TransformerMixin, _OnLogs):
    """Turns each case into its MAGIC CLASS vector: its graph's distance from the fitted average graph.

    A vector has a number for each fitted action, and then one for the end.

    Attributes:
        actions_: The fitted actions.
    """

    def __init__(
        self,
        *,
        case: str | None = None,
        action: str | None = None,
        time: str | None = None,
        reading: Reading | None = None,
    ) -> None:
        self.case, self.action, self.time, self.reading = case, action, time, reading

    def fit(self, X: Any, y: object = None) -> Self:
        self._average, self.actions_ = self._read(X).average(None)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        cells = self._read(X).vectors(self._average, None)["cell"]
        return self._by_case(X, np.array(cells).reshape(-1, len(self.actions_) + 1))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([*(f"to {action}" for action in self.actions_), "end"], dtype=object)

    def _read(self, X: Any) -> _native.Log:
        log = _reading.read(X := _samples(X), {**self._options(), "order_only": True}, None, None)
        _aligned(X, log)
        return log.native
