"""What Nav2 says of a run: plans, the state of its goals, and its collision monitor's action."""

import numpy as np

from packhunt.bags.columns import Items
from packhunt.bags.kinds.base import FRAME, OWNER, Columns, Fields, Kind, Words, under

PLAN_POINTS = 128
_PLACE = "pose.position.x", "pose.position.y"
_ID = "goal_info.goal_id.uuid"


def _plan(fields: Fields, words: Words) -> Columns:
    """An empty plan has NaN for its points."""
    poses: Items = fields["poses"]
    x_m, y_m = (poses.fields[path] for path in _PLACE)
    points_m = np.append(np.nan_to_num(x_m + 1j * y_m), np.nan)
    along_m = np.append(0, abs(np.diff(points_m)).cumsum())
    spread = np.linspace(0, 1, PLAN_POINTS) * (poses.counts[:, None] - 1)
    rows = np.where(poses.counts[:, None] > 0, poses.firsts[:, None] + spread.round(), -1)
    rows = rows.astype(int)
    return {
        "frame": words.frames(fields[FRAME]),
        "points_m": points_m[rows].astype("c8"),
        "length_m": along_m[rows[:, -1]] - along_m[rows[:, 0]],
    }


def _statuses(fields: Fields, _: Words) -> Columns:
    goals: Items = fields["status_list"]
    halves = goals.fields[_ID].values.view("u8").reshape(-1, 2)
    ids = halves[:, 0] ^ halves[:, 1] * np.uint64(3)
    return {OWNER: goals.owners, "id": ids, "status": goals.fields["status"]}


def _monitor(fields: Fields, words: Words) -> Columns:
    return {"action": fields["action_type"], "zone": words.of(fields["polygon_name"])}


PLAN = Kind("plan", under("poses.", *_PLACE), _plan)
STATUSES = Kind("statuses", under("status_list.", _ID, "status"), _statuses)
MONITOR = Kind("monitor", ("action_type",), _monitor)
# Its cells are read only for a page.
MAP = Kind("map", (), lambda fields, words: {"frame": words.frames(fields[FRAME])})
