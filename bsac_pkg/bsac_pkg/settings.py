"""Everything that shapes a training run, with the defaults and the presets."""

import math
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bsac_pkg.errors import InputError, first_problem

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=4096)], ...], Field(max_length=8)]

# Stands for the control period of a task that gives none.
USUAL_PERIOD_S = 0.05
USUAL_HORIZON = 100
"""In steps. A longer one is grown into."""
# A body takes about so long to answer an action, to forget a jolt, and to fall.
LOOKAHEAD_S, NOISE_S, HORIZON_S = 0.032, 0.025, 1.6
# Predicting more changes than this leaves the critics too few units for the value.
MOST_PREDICTED = 32


class Settings(BaseModel):
    """A setting that is None follows the task's control rate, or its size."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    trunk: Widths = (128, 128)
    """Hidden layers that all nodes share. With none, each node is a whole net of its own."""
    head: Widths = (16,)
    """Hidden layers of each node. A node without parents has none if there is a trunk."""
    critic: Widths = (128, 128)
    layer_norm: bool = True
    """Normalise the critics' hidden layers."""
    squared_relu: bool = False
    """Square the critics' hidden units, which fits a smooth, bowl-shaped value with fewer."""
    bounded_weights: bool = True
    """Hold each hidden unit of the critics at a length of 1, as in SimbaV2 and FlashSAC.

    Under a layer norm, weights that grow only lower the learning rate, until learning stops.
    """
    normalise: bool = True
    """Standardise observations, and divide rewards by their root mean square."""
    reward_scale: float = Field(0.1, gt=0)
    reward_offset: float = 0.0
    """Added to each reward that the critics see. Evaluation uses the task's own rewards.

    Where staying up pays far more than moving, a negative offset makes a step worth the risk.
    """
    term_weight: float = Field(0.0, ge=0)
    """Above 0, the critics also learn the return of each term that the task names in
    `reward_terms` and gives in `info`, multiplied by this."""

    change_weight: float | None = Field(None, ge=0)
    """Above 0, the critics also predict how a step changes each observation, scaled to this."""

    envs: int = Field(1, ge=1, le=4096)
    """Copies of the task. With more than one, each steps in a process of its own."""
    batch_size: int = Field(128, ge=1, le=16_384)
    update_every: int = Field(1, ge=1)
    """Steps of the task for each update. More than one suits a task whose steps are cheap."""
    learning_rate: float = Field(1e-3, gt=0)
    gamma: float | None = Field(None, ge=0, lt=1)
    gamma_ramp_steps: int | None = Field(None, ge=0)
    """Over these steps the horizon grows from 10 steps to 1 / (1 - gamma).

    A robot that looks many steps ahead from the start learns to stand still, and tries no more.
    """
    n_step: int | None = Field(None, ge=1, le=100)
    """Rewards summed before the target critics take over."""
    tau: float = Field(0.02, gt=0, le=1)
    """How far the target critics move towards the critics at each update."""
    policy_delay: int = Field(3, ge=1)
    """Critic updates for each actor update."""
    policy_tau: float = Field(0.01, gt=0, le=1)
    """The saved policy trails the actor at this rate, which averages out its noise."""
    smoothness: float = Field(0.0, ge=0)
    """The actor's cost for a change of action. Critics learn such a cost too roughly to stop a
    motor from buzzing."""

    alpha: float = Field(0.1, gt=0)
    """The weight of the nodes' mean entropy at the start, in units of scaled reward."""
    learn_alpha: bool = True
    target_entropy: float = -1.0
    """The entropy for each joint, in nats, that a learned alpha aims at."""
    anneal_steps: int = Field(0, ge=0)
    """Over these steps the learning rate falls to a tenth, and `target_entropy` by one nat."""
    noise_correlation: float | None = Field(None, ge=0, lt=1)
    """Between one step's exploring noise and the next. A body's inertia filters out white noise."""
    noise_gain: float = Field(1.0, ge=0)
    """Exploring noise, relative to the policy's own deviation."""

    buffer_size: int = Field(1_000_000, ge=1, le=100_000_000)
    recency: float = Field(2.0, ge=1)
    """How many times the average chance the newest transition has of being drawn."""
    mirror: bool = False
    """Also store each transition's mirror image, if the task gives `mirror_twins`."""
    random_steps: int | None = Field(None, ge=0)
    """Steps of uniformly random actions before the first update.

    With too few, a runner takes up the first gait that it meets, even one on its back.
    """

    eval_every: int = Field(5000, ge=1)
    eval_episodes: int = Field(5, ge=1)
    eval_same_episodes: bool = False
    """Where episodes differ much, fresh ones would pick the luckiest policy, not the best."""
    checkpoint_every_s: float = Field(60.0, ge=0)
    """A checkpoint follows the first evaluation after this much time."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """Of large matrix products only. "auto" takes bf16 on a CPU that has instructions for it."""
    threads: int = Field(1, ge=1, le=256)

    @model_validator(mode="after")
    def _check_squares(self) -> "Settings":
        if self.squared_relu and not self.layer_norm:
            raise ValueError("squared_relu needs layer_norm, which keeps the squares bounded")
        return self

    def for_task(self, control_rate_hz: float | None, joints: int, observations: int) -> "Settings":
        """With a value for each that was None."""
        period_s = 1 / control_rate_hz if control_rate_hz else USUAL_PERIOD_S
        horizon = min(max(round(HORIZON_S / period_s), USUAL_HORIZON), 1000)
        values = {
            "gamma": 1 - 1 / horizon,
            "gamma_ramp_steps": min(200 * (horizon - USUAL_HORIZON), 20_000),
            "random_steps": min(1000 * joints, 5000),
            "n_step": min(math.ceil(round(LOOKAHEAD_S / period_s, 6)), 20),
            "change_weight": 0.15 if observations <= MOST_PREDICTED else 0.0,
            "noise_correlation": min(round(math.exp(-period_s / NOISE_S), 2), 0.95),
        }
        return self.model_copy(update={k: v for k, v in values.items() if getattr(self, k) is None})

    def annealed(self, steps: int) -> "Settings":
        """The settings that hold after so many steps."""
        share = min(steps / self.anneal_steps, 1) if self.anneal_steps else 0
        return self.model_copy(
            update={
                "learning_rate": self.learning_rate * (1 - 0.9 * share),
                "target_entropy": self.target_entropy - share,
            }
        )

    @classmethod
    def preset(cls, name: str = "default", /, **changes: Any) -> "Settings":
        """A preset with some settings changed. Raises InputError on a wrong name or value."""
        if name not in PRESETS:
            raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
        for key in changes:
            if key not in cls.model_fields:
                raise InputError(
                    f"unknown setting {key!r}; choose from {', '.join(cls.model_fields)}"
                )
        try:
            values = dict(cls(**PRESETS[name] | changes))
        except ValidationError as error:
            raise InputError(f"setting {first_problem(error)}") from None
        return cls.model_construct(set(changes), **values)  # A resumed run checks only those.


# Critics that learn only values, from transitions that are all as likely.
PLAIN = {"bounded_weights": False, "change_weight": 0.0, "recency": 1.0}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    # For long runs: slower to a first gait, and better in the end.
    "large": {"critic": (256, 256), "batch_size": 256, "eval_every": 10_000},
    # Hopper-v5 pays well for one dive forward, for which a run may settle.
    "hopper": {"reward_offset": 0.6, "target_entropy": -0.3, "gamma_ramp_steps": 10_000},
    # Humanoid-v5 pays 5 a step for staying up, so that a run may settle for standing.
    "humanoid": {"reward_offset": -4.6, "eval_every": 10_000},
    # For following a velocity command, with a dense reward that needs no long horizon.
    "walking": PLAIN
    | {
        "head": (),
        "squared_relu": True,
        "term_weight": 4.0,
        "gamma": 0.9,
        "gamma_ramp_steps": 0,
        "n_step": 2,
        "smoothness": 0.014,
        "noise_correlation": 0.0,
        "target_entropy": -0.4,
        "update_every": 2,
        "learning_rate": 1.2e-3,
        "anneal_steps": 700_000,
        "policy_delay": 2,
        "policy_tau": 0.003,
        "buffer_size": 600_000,
        "mirror": True,
        "random_steps": 4000,
        "eval_every": 50_000,
        "eval_episodes": 16,
        "eval_same_episodes": True,
        "checkpoint_every_s": 300.0,
    },
    # As in the BSAC author's code: a 2x256 net for each node, and a fixed temperature.
    "paper": PLAIN
    | {
        "trunk": (),
        "head": (256, 256),
        "critic": (256, 256),
        "layer_norm": False,
        "normalise": False,
        "reward_scale": 2.0,
        "batch_size": 256,
        "learning_rate": 3e-4,
        "gamma": 0.99,
        "gamma_ramp_steps": 0,
        "n_step": 1,
        "tau": 0.005,
        "policy_delay": 1,
        "policy_tau": 1.0,
        "alpha": 1.0,
        "learn_alpha": False,
        "noise_correlation": 0.0,
        "random_steps": 256,
    },
}
