"""The hunt for people who bring their own learner."""

from packhunt.env.batch import BatchEnv
from packhunt.env.hunt import HuntEnv

__all__ = ["BatchEnv", "HuntEnv"]
