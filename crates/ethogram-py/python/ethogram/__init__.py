"""Turns a log of what people or agents did into behavior types with runnable models."""

from ethogram._compare import Comparison, compare
from ethogram._errors import EmptyLogError, EthogramError, EthogramWarning, LogError, ModelError, SettingError
from ethogram._native import VERSION
from ethogram._population import Population, fit, load
from ethogram._reading import Reading
from ethogram._results import BehaviorType, Edge, Evidence, Prediction, Remaining, Report

__version__: str = VERSION

__all__ = [
    "BehaviorType",
    "Comparison",
    "Edge",
    "EmptyLogError",
    "EthogramError",
    "EthogramWarning",
    "Evidence",
    "LogError",
    "ModelError",
    "Population",
    "Prediction",
    "Reading",
    "Remaining",
    "Report",
    "SettingError",
    "compare",
    "fit",
    "load",
]
