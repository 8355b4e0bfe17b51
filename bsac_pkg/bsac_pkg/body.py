"""A strategy network from a MuJoCo model's kinematic tree."""

import math
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from bsac_pkg.network import MAX_NODES, Node, StrategyNetwork


def network_of(
    model: Any, anchors_m: Any, names: Mapping[int, str], near_m: float
) -> StrategyNetwork:
    """A node for each cluster of joints along a limb, with the cluster above as its parent.

    `names` has the driven joints, by index. Those within `near_m` are one hip, or one ankle.
    """
    parents = {joint: _driven_above(model, joint, names) for joint in sorted(names)}
    clusters: dict[int, list[int]] = {}
    for joint, parent in parents.items():
        only_child = list(parents.values()).count(parent) == 1
        joins = parent >= 0 and only_child and math.dist(*anchors_m[[joint, parent]]) < near_m
        clusters[joint] = clusters[parent] if joins else []
        clusters[joint].append(joint)
    firsts = [joint for joint, cluster in clusters.items() if joint == cluster[0]]
    if len(firsts) > MAX_NODES:
        return StrategyNetwork.load("sac", list(names.values()))
    node_of: dict[int, str] = {}
    nodes: dict[str, Node] = {}
    for first in firsts:
        joints = tuple(names[joint] for joint in clusters[first])
        name = _shared_words(joints)
        name = name if name and name not in nodes else joints[0]
        node_of |= dict.fromkeys(clusters[first], name)
        above = (node_of[parents[first]],) if parents[first] >= 0 else ()
        nodes[name] = Node(joints=joints, parents=above)
    return StrategyNetwork(nodes=nodes)


def _driven_above(model: Any, joint: int, driven: Mapping[int, str]) -> int:
    """-1 if there is none."""
    dof = model.dof_parentid[model.jnt_dofadr[joint]]
    while dof >= 0 and model.dof_jntid[dof] not in driven:
        dof = model.dof_parentid[dof]
    return int(model.dof_jntid[dof]) if dof >= 0 else -1


def _shared_words(names: tuple[str, ...]) -> str:
    columns = zip(*(name.split("_") for name in names), strict=False)
    return "_".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
