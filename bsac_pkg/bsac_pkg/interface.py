"""What a controller must know to run a policy on a robot: inputs, outputs and rate."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Signal(BaseModel):
    """One entry of the observation, in SI units."""

    model_config = ConfigDict(frozen=True)

    name: str
    """`<joint>.position`, `<joint>.velocity`, `root.<quantity>`, or `observation_<index>`."""
    clip: float | None = None
    """The task limits the reading to plus or minus this, and so does `Policy.act`."""


class PD(BaseModel):
    """The loop that takes a joint to a target: stiffness * (target - angle) - damping * speed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    stiffness_nm_per_rad: float = Field(gt=0)
    damping_nms_per_rad: float = Field(ge=0)
    limit_nm: float = Field(gt=0)


class Joint(BaseModel):
    """One entry of the action."""

    model_config = ConfigDict(frozen=True)

    name: str
    action_limits: tuple[float, float]
    gear_nm: float | None = None
    """Effort per unit of action (newtons on a sliding joint). None unless it is a plain motor."""
    position_limits_rad: tuple[float, float] | None = None
    """Metres on a sliding joint. None if the joint has no stops."""
    pd: PD | None = None
    """With this, the action is a position target in radians."""

    @property
    def effort_limit_nm(self) -> float | None:
        """The largest effort that the policy can ask for."""
        if self.gear_nm is None:
            return self.pd.limit_nm if self.pd else None
        return max(abs(self.gear_nm * limit) for limit in self.action_limits)


class Interface(BaseModel):
    model_config = ConfigDict(frozen=True)

    task: str
    """The Gymnasium id."""
    task_kwargs: dict[str, Any] = {}
    """With these, `gymnasium.make(task, **task_kwargs)` is the task as it was trained on."""
    task_facts: dict[str, Any] = {}
    """Whatever else the task wants a controller to know, from its attribute of this name."""
    observations: tuple[Signal, ...] = Field(min_length=1)
    stock_observation_size: int
    """The length of the task's full observation, which starts with `observations`."""
    joints: tuple[Joint, ...] = Field(min_length=1)
    control_rate_hz: float | None = None

    @property
    def observation_names(self) -> list[str]:
        return [signal.name for signal in self.observations]

    @property
    def joint_names(self) -> list[str]:
        return [joint.name for joint in self.joints]
