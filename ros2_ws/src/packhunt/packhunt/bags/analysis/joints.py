"""The torque at each joint, and how often it met a limit."""

import numpy as np

from packhunt.bags.analysis.figures import Joint
from packhunt.bags.analysis.hunts import Round
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.series import Series, rms
from packhunt.bags.kinds.base import EFFORT
from packhunt.bags.recording import Topic

SATURATED = 0.95
"""Of the limit, which a policy that squashes its actions never quite reaches."""
HELD_BACK_NM = 1e-3


def efforts_of(topic: Topic | None) -> dict[str, Series]:
    columns = topic.columns.items() if topic else ()
    found = {
        name.removeprefix(EFFORT): Series(topic.time_s, values).finite()
        for name, values in columns
        if topic and name.startswith(EFFORT)
    }
    return {name: series for name, series in sorted(found.items()) if series}


def joints(member: Member, rounds: list[Round]) -> list[Joint]:
    """Within episodes, if there are any: in between, the robot is held in the air."""
    wanted = efforts_of(member.sources.get("wanted efforts"))
    limits_nm = member.facts.effort_limits_nm if member.facts else {}
    bounds_s = np.ravel([(one.start_s, one.end_s) for one in rounds])
    found = []
    for name, (time_s, sent_nm) in efforts_of(member.sources.get("joints")).items():
        if (inside := bounds_s.searchsorted(time_s, side="right") % 2 == 1).any():
            time_s, sent_nm = time_s[inside], sent_nm[inside]
        joint = Joint(name, float(abs(sent_nm).max()), rms(sent_nm), limits_nm.get(name) or None)
        if joint.limit_nm:
            joint.saturated_share = float(np.mean(abs(sent_nm) >= SATURATED * joint.limit_nm))
        if name in wanted:
            held_back = abs(wanted[name].at(time_s) - sent_nm) > HELD_BACK_NM
            joint.held_back_share = float(held_back.mean())
        found.append(joint)
    return found
