"""A robot's shared pose as /tf gives it: from a tracker, or by way of AMCL's or SLAM's `odom`."""

from collections.abc import Iterable
from typing import Any

from packhunt.core.transforms import Transforms
from packhunt.readings import Fix
from packhunt.senses.frames import is_private

BASES = ("base_footprint", "base_link")


def frames_for(robot: str, given: str | None, own_tree: bool) -> list[str]:
    """That may be the robot's. On a /tf that all share, a bare `base_link` may be anyone's."""
    named = [*(f"{robot}/{base}" for base in BASES), robot.rpartition("/")[2]]
    return [given.strip("/")] if given else named + list(BASES) * own_tree


class TfPose:
    def __init__(self, frames: list[str]) -> None:
        self.transforms, self._frames = Transforms(), frames

    def take(self, links: Iterable[Any]) -> Fix | None:
        """A new fix, if there is one. The odometry's own link is no news of where it is."""
        tree = self.transforms
        changed = tree.take(links)
        chain = max((tree.chain(frame, "map") for frame in self._frames), key=self._worth)
        news = any(one in changed and not is_private(tree.links[one].parent) for one in chain[:-1])
        return tree.fix(chain) if news else None

    def _worth(self, chain: list[str]) -> bool:
        return len(chain) > 1 and not is_private(chain[-1])
