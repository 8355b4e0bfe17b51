"""Bayesian Soft Actor-Critic: strategy networks, a trainer, and a numpy runtime.

Training lives in `bsac_pkg.training`, the only part that needs torch and Gymnasium.
"""

from bsac_pkg.errors import BsacError, InputError, NonFiniteError, WriteError
from bsac_pkg.interface import Interface, Joint, Signal
from bsac_pkg.network import Node, StrategyNetwork
from bsac_pkg.policy import Policy
from bsac_pkg.settings import Settings

__all__ = [
    "BsacError",
    "InputError",
    "Interface",
    "Joint",
    "Node",
    "NonFiniteError",
    "Policy",
    "Settings",
    "Signal",
    "StrategyNetwork",
    "WriteError",
]
