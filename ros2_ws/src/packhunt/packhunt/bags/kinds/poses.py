"""Poses, and the transforms on /tf."""

import re

import numpy as np

from packhunt.bags.columns import Items
from packhunt.bags.kinds.base import (
    CHILD,
    FRAME,
    OWNER,
    STAMP,
    Columns,
    Fields,
    Kind,
    Words,
    stamp,
    under,
)

FIXED_FRAME = re.compile(r"(^|[/_])(odom|map|world|earth|utm)")
BODY_PART = re.compile(r"link|(^|[/_])base|chassis|wheel")


def pose(position: str, orientation: str) -> Kind:
    paths = under(position, "x", "y", "z") + under(orientation, "x", "y", "z", "w")

    def keep(fields: Fields, words: Words) -> Columns:
        x_m, y_m, z_m, *quaternion = (fields[path] for path in paths)
        columns = {"x_m": x_m, "y_m": y_m, "z_m": z_m.astype("f4")}
        columns["quaternion"] = np.stack(quaternion, axis=1, dtype="f4")
        names = ("frame", FRAME), ("child", CHILD)
        return (
            stamp(fields) | columns | {n: words.frames(fields[p]) for n, p in names if p in fields}
        )

    return Kind("pose", STAMP + paths, keep)


def is_body_part(frame: str) -> bool:
    return bool(BODY_PART.search(frame)) and not FIXED_FRAME.search(frame)


def _planar(fields: Fields, _: Words) -> Columns:
    x_m, y_m, yaw_rad = (fields[path].astype(float) for path in ("x", "y", "theta"))
    zeros = np.zeros(len(x_m), "f4")
    quaternion = np.stack([zeros, zeros, np.sin(yaw_rad / 2), np.cos(yaw_rad / 2)], 1, dtype="f4")
    return {"x_m": x_m, "y_m": y_m, "z_m": zeros, "quaternion": quaternion}


def _transforms(fields: Fields, words: Words) -> Columns:
    """Joints are most of /tf and say nothing of where a robot is, so one sample of each is kept."""
    items: Items = fields["transforms"]
    columns = TRANSFORM.keep(items.fields, words) | {OWNER: items.owners}
    parents, which = items.fields[FRAME].distinct()
    kept = ~np.array([is_body_part(parent) for parent in parents], bool)[which]
    kept[np.unique(columns["child"], return_index=True)[1]] = True
    return {name: values[kept] for name, values in columns.items()}


PLANAR = Kind("pose", ("x", "y", "theta"), _planar)
TRANSFORM = pose("transform.translation.", "transform.rotation.")
TF = Kind("tf", under("transforms.", *TRANSFORM.paths), _transforms)
