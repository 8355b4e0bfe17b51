"""Where a description's lidar is."""

import re

from packhunt.description.extras import Scanner, advice
from packhunt.description.robot import Lidar
from packhunt.description.tree import Tree

_LIDAR_NAME = re.compile("laser|lidar|scan", re.IGNORECASE)


def read_lidar(tree: Tree, given: Scanner | None) -> Lidar | None:
    if given is None:
        # Left unused, a lidar would protect nothing; with a guessed frame, it could mislead.
        if named := [link for link in tree.links if _LIDAR_NAME.search(link)]:
            cause = f"'{named[-1]}' looks like a lidar; name the frame of its scans, or \"none\""
            raise ValueError(advice(cause, f'<lidar link="{named[-1]}"/>'))
        return None
    if given.link == "none":
        return None
    if given.link not in tree.links:
        raise ValueError(f"<packhunt> <lidar>: there is no link '{given.link}'")
    frame = tree.frames[given.link]
    if abs(frame[2, 2]) < 0.99:
        raise ValueError(f"<packhunt> <lidar>: '{given.link}' must scan a level plane")
    return Lidar(offset_m=tuple(frame[:3, 3].tolist()), rotation=frame[:3, :3], **dict(given))
