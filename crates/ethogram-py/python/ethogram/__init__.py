"""Turns a log of what people or agents did into behavior types with runnable models."""

from ethogram._agent import Agent, Step
from ethogram._compare import Comparison, compare
from ethogram._errors import (
    BlockedError,
    EmptyLogError,
    EthogramError,
    EthogramWarning,
    LogError,
    ModelError,
    SettingError,
)
from ethogram._native import VERSION
from ethogram._population import Population, fit, load
from ethogram._reading import Reading
from ethogram._results import BehaviorType, Edge, Effect, Evidence, Prediction, Remaining, Report, RuleBudget

__version__: str = VERSION

__all__ = [
    "Agent",
    "BehaviorType",
    "BlockedError",
    "Comparison",
    "Edge",
    "Effect",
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
    "RuleBudget",
    "SettingError",
    "Step",
    "compare",
    "fit",
    "load",
]
