"""The way to one robot's motors: all that its watchdog knows, so that it loads no scenario."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from packhunt.scenario.hardware import HunterWiring, JointWiring


class Motors(BaseModel):
    model_config = ConfigDict(frozen=True)

    topic: str = "cmd_vel"
    type: Literal["auto", "Twist", "TwistStamped", "JointState", "Float64MultiArray"] = (
        "TwistStamped"
    )
    joints: tuple[str, ...] = ()
    """Empty for wheels."""
    alive: Literal["orders", "supervisor"] = "orders"
    """The topic on which a wheeled robot's supervisor speaks at every tick."""
    driver: str | None = None
    port: str = ""

    @classmethod
    def of_wheels(cls, wiring: HunterWiring) -> "Motors":
        return cls(
            topic=wiring.topics.cmd_vel,
            type="TwistStamped" if wiring.driver else wiring.command_type,
            driver=wiring.driver,
            port=wiring.port or "",
        )

    @classmethod
    def of_joints(cls, wiring: JointWiring, joints: list[str]) -> "Motors":
        return cls(
            topic=f"{wiring.controller}/commands" if wiring.controller else "effort",
            type="Float64MultiArray" if wiring.controller else "JointState",
            joints=wiring.joints or tuple(joints),
            driver=wiring.driver,
            port=wiring.port or "",
        )
