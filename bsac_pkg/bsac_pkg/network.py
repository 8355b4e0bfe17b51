"""Strategy networks: which joints each sub-policy moves, and whose actions it sees.

A network is a directed acyclic graph over named joints (Yang and Parasuraman, arXiv 2303.04193).
"""

from collections.abc import Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from bsac_pkg.errors import InputError, first_problem
from bsac_pkg.storage import locate, replacing

MAX_NODES = 64
MAX_FILE_BYTES = 64_000
MAX_CHARACTERS = 1_000_000


class _Bounded(SafeConstructor):
    def construct_document(self, node: Any) -> Any:
        """Aliases and merge keys let a short file stand for a vast one, so it is measured first."""
        pending, size = [node], 0
        while pending:
            item = pending.pop()
            parts = item if isinstance(item, tuple) else item.value  # A tuple is a key and value.
            size += len(parts)
            if size > MAX_CHARACTERS:
                raise InputError(
                    f"with its aliases spelt out, this has over {MAX_CHARACTERS:,} characters; "
                    "nest fewer of them"
                )
            if not isinstance(parts, str):
                pending += parts
        return super().construct_document(node)


def _listed(names: Any) -> Any:
    """People write `parents: hip` for one name, and `parents:` for none."""
    return [names] if isinstance(names, str | int) else names or []


_CONFIG = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Node(BaseModel):
    """One sub-policy. It sees the state and the actions that its parents have just chosen."""

    model_config = _CONFIG

    joints: Names = Field(min_length=1)
    parents: Names = ()


class StrategyNetwork(BaseModel):
    model_config = _CONFIG

    version: int = Field(default=1, ge=1, le=1)
    nodes: dict[str, Node] = Field(min_length=1, max_length=MAX_NODES)

    @classmethod
    def load(cls, path_or_name: str | Path, joints: Sequence[str]) -> "StrategyNetwork":
        """Read a YAML file or a shipped network for a task with these joints.

        The name "sac" gives one node with every joint, which is plain SAC.
        """
        if path_or_name == "sac":
            return cls(nodes={"all": Node(joints=tuple(joints))})
        path = locate(path_or_name, "networks", ".yaml")
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"a network file may hold at most {MAX_FILE_BYTES} bytes")
            yaml = YAML(typ="safe", pure=True)
            yaml.Constructor = _Bounded
            content = yaml.load(path)
            if not isinstance(content, dict):
                raise InputError("expected `nodes:`, then lines such as `hip: {joints: [a, b]}`")
            network = cls.model_validate(content)
            network.check_joints(joints)
        except ValidationError as error:
            raise InputError(f"{path}: {first_problem(error)}") from None
        except RecursionError:
            raise InputError(f"{path}: nested too deeply") from None
        except (OSError, YAMLError, InputError) as error:
            raise InputError(f"{path}: {error}") from None
        return network

    def save(self, path: str | Path) -> None:
        """Write a YAML file that `load` reads."""
        yaml = YAML(typ="safe", pure=True)
        yaml.representer.sort_base_mapping_type_on_output = False
        with replacing(Path(path)) as scratch:
            yaml.dump(self.model_dump(mode="json"), scratch)

    def order(self) -> list[str]:
        """The nodes' names, parents before children."""
        graph = {name: node.parents for name, node in self.nodes.items()}
        return list(TopologicalSorter(graph).static_order())

    def joint_order(self) -> list[str]:
        """The joints in the order in which their actions are chosen."""
        return [joint for name in self.order() for joint in self.nodes[name].joints]

    def spans(self) -> dict[str, slice]:
        """Each node's part of `joint_order()`, parents first."""
        spans, start = {}, 0
        for name in self.order():
            spans[name] = slice(start, start + len(self.nodes[name].joints))
            start = spans[name].stop
        return spans

    def check_joints(self, joints: Sequence[str]) -> None:
        """Raise InputError unless the nodes cover exactly these joints."""
        for name, node in self.nodes.items():
            for joint in node.joints:
                if joint not in joints:
                    close = get_close_matches(joint, joints, n=1)
                    hint = f"did you mean {close[0]!r}? " if close else ""
                    raise InputError(
                        f"nodes.{name}.joints: unknown joint {joint!r}; {hint}"
                        f"the task has {', '.join(joints)}"
                    )
        covered = set(self.joint_order())
        if left_out := [joint for joint in joints if joint not in covered]:
            raise InputError(f"nodes: no node moves {', '.join(left_out)}; add each to a node")

    @model_validator(mode="after")
    def _check_graph(self) -> "StrategyNetwork":
        owners: dict[str, str] = {}
        for name, node in self.nodes.items():
            for joint in node.joints:
                if joint in owners:
                    raise ValueError(
                        f"nodes.{name}.joints: {joint!r} is already in node {owners[joint]!r}; "
                        "list each joint once"
                    )
                owners[joint] = name
            for parent in node.parents:
                if parent not in self.nodes:
                    raise ValueError(
                        f"nodes.{name}.parents: unknown node {parent!r}; "
                        f"the nodes are {', '.join(self.nodes)}"
                    )
                if node.parents.count(parent) > 1:
                    raise ValueError(f"nodes.{name}.parents: list {parent!r} once")
        try:
            self.order()
        except CycleError as error:
            cycle = " -> ".join(error.args[1])
            raise ValueError(f"nodes: {cycle} is a cycle; remove one of these parents") from None
        return self
