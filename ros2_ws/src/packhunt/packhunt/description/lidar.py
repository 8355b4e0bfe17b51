"""Where a description's lidar is, and what it can see."""

import math
import re
from xml.etree.ElementTree import Element

from packhunt.description.extras import Scanner
from packhunt.description.ledger import Ledger, advice
from packhunt.description.robot import Lidar
from packhunt.description.tree import Tree, linked, number_in

_LIDAR_NAME = re.compile("laser|lidar|scan", re.IGNORECASE)
_SENSORS = ("ray", "gpu_ray", "lidar", "gpu_lidar")
# By ROBOTIS's manual. An LDS-02 gives a few beams more or fewer in each scan.
MODELS = {
    "LDS-01": Scanner(beams=360, rate_hz=5, min_m=0.12, max_m=3.5),
    "LDS-02": Scanner(beams=260, rate_hz=5, min_m=0.16, max_m=8),
}
# Narrower than this, a simulated sensor stands for a cliff or a proximity sensor.
LEAST_ARC_DEG = 90


def read_lidar(robot: Element, tree: Tree, given: Scanner, ledger: Ledger) -> Lidar | None:
    sensors = _simulated(robot)
    link = given.link or _only_one(tree, list(sensors), ledger)
    how = "it is simulated for Gazebo" if link in sensors else "its name"
    ledger.pick("lidar.link", given.link, (link, how), assumed="none")
    if link in (None, "none"):
        return None
    if link not in tree.links:
        raise ValueError(f"lidar.link: there is no link '{link}'")
    frame = tree.frames[link]
    if abs(frame[2, 2]) < 0.99 or not tree.is_rigid(link):
        raise ValueError(f"lidar.link: '{link}' must be fixed, and scan a level plane")
    sources = (
        (MODELS.get(given.model or "", Scanner()), f"an {given.model}"),
        (sensors.get(link, Scanner()), "<gazebo>"),
    )

    def pick(key: str, assumed: float) -> float:
        read = ((getattr(scanner, key), by) for scanner, by in sources)
        return ledger.pick(f"lidar.{key}", getattr(given, key), *read, assumed=assumed)

    lidar = Lidar(
        link,
        tuple(frame[:3, 3].tolist()),
        frame[:3, :3],
        int(pick("beams", 360)),
        pick("rate_hz", 5.0),
        pick("min_m", 0.12),
        pick("max_m", 3.5),
        pick("noise_m", 0.005),
        math.radians(pick("arc_deg", 360.0)),
        given.model,
    )
    if lidar.min_m >= lidar.max_m:
        raise ValueError("lidar.min_m: keep it below max_m")
    return lidar


def _only_one(tree: Tree, simulated: list[str], ledger: Ledger) -> str | None:
    """Left unused, a lidar would protect nothing; with a guessed frame, it could mislead."""
    named = [link for link in tree.links if _LIDAR_NAME.search(link)]
    mounts = {linked(tree.joints[link], "parent") for link in named if link in tree.joints}
    found = [link for link in simulated if link in tree.links]
    found = found or [link for link in named if link not in mounts]
    if len(found) > 1:
        cause = f"{', '.join(found[:5])} all look like lidars; name the frame of its scans, or none"
        return ledger.need(
            "lidar.link", None, why=advice(cause, "lidar.link", found[0]), meanwhile=found[0]
        )
    return next(iter(found), None)


def _simulated(robot: Element) -> dict[str, Scanner]:
    found = {}
    for gazebo in robot.iterfind("gazebo[@reference]"):
        for sensor in (s for s in gazebo.iterfind("sensor") if s.get("type") in _SENSORS):
            low_rad, high_rad = (
                number_in(sensor, f".//horizontal/{end}_angle") for end in ("min", "max")
            )
            arc_deg = math.degrees((high_rad or 0.0) - (low_rad or 0.0))
            if arc_deg >= LEAST_ARC_DEG:
                found[gazebo.get("reference", "")] = Scanner.model_construct(
                    beams=int(min(number_in(sensor, ".//horizontal/samples") or 360, 10_000)),
                    arc_deg=360.0 if arc_deg > 355 else arc_deg,
                    rate_hz=min(number_in(sensor, "update_rate") or 0, 20.0) or None,
                    min_m=number_in(sensor, ".//range/min"),
                    max_m=number_in(sensor, ".//range/max"),
                )
    return found
