"""Message types: as the bag defines them, or else as the standard does.

rosbags takes a tenth of a short summary to import, so it is called only for what is not plain.
"""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from packhunt.bags.storage.base import Channel

if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

ENCODINGS = ("cdr", "ros1")
BASE, NAME, ARRAY, SEQUENCE = 1, 2, 3, 4
"""As rosbags numbers the kinds of field."""
BUILT_IN = re.compile(r"bool|byte|char|float(32|64)|u?int(8|16|32|64)|string")
FIELD = re.compile(r"([\w/]+)(?:<=\d+)?(\[(?:<=\d+|(\d+))?\])?\s+(\w+)\s*(=)?")
ALIASES = {
    "Header": "std_msgs/Header",
    "time": "builtin_interfaces/Time",
    "duration": "builtin_interfaces/Duration",
}
_TIME = "int32 sec\nuint32 nanosec"
_TURTLE = "float32 x\nfloat32 y\nfloat32 theta\nfloat32 linear_velocity\nfloat32 angular_velocity"
# Bags from before Iron define nothing, and rosbags does not know these.
BEYOND_THE_STANDARD = {
    "turtlesim/msg/Pose": _TURTLE,
    "turtlesim_msgs/msg/Pose": _TURTLE,
    "nav2_msgs/msg/CollisionMonitorState": "uint8 action_type\nstring polygon_name",
}
Types = dict[str, Any]
"""By name: a type's constants, and its fields."""


@cache
def types_of(name: str, encoding: str, definition: str) -> Types:
    """The fields of a type and of those that it is made of."""
    definition = definition.strip() or BEYOND_THE_STANDARD.get(name, "")
    if re.search(r"^\s*module \w+\s*\{", definition, re.MULTILINE):
        types = _from_idl(definition)
    else:
        types = _from_msg(name, definition) if definition else {}
    if name in types:  # ROS 1 has `time` built in, and never defines it.
        for built_in in ("Time", "Duration"):
            types = _from_msg(f"builtin_interfaces/msg/{built_in}", _TIME) | types
    nodes = [node for _, fields in types.values() for _, node in fields]
    items = [detail[0] if kind in (ARRAY, SEQUENCE) else (kind, detail) for kind, detail in nodes]
    if name in types and all(detail in types for kind, detail in items if kind == NAME):
        return types
    from rosbags.typesys import Stores, get_typestore

    standard = get_typestore(Stores.ROS1_NOETIC if encoding == "ros1" else Stores.ROS2_JAZZY)
    return standard.fielddefs | types


def decode(channel: Channel, data: bytes) -> Any:
    """One whole message, with the fields that ROS gives it. Raises ValueError."""
    from rosbags.serde import SerdeError
    from rosbags.typesys import TypesysError

    try:
        store = _typestore(channel.type, channel.encoding, channel.definition)
        read = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr
        return read(data, channel.type)
    except (KeyError, AssertionError, SerdeError, TypesysError) as error:
        raise ValueError(f"{channel.topic}: cannot decode a {channel.type}: {error}") from None


def _from_msg(name: str, definition: str) -> Types:
    """Nothing, if a line is neither a field nor a constant."""
    parts = re.split(r"^=+\s*MSG: *(\S+)", definition, flags=re.MULTILINE)
    types: Types = {}
    for owner, text in zip([name, *parts[1::2]], parts[::2], strict=True):
        package, fields = owner.partition("/")[0], []
        for line in filter(None, (line.partition("#")[0].strip() for line in text.splitlines())):
            if not (match := FIELD.match(line)):
                return {}
            kind, listed, length, field, constant = match.groups()
            is_base = BUILT_IN.fullmatch(kind)
            node: Any = (BASE, (kind, 0)) if is_base else (NAME, _full_name(kind, package))
            if listed:
                node = (ARRAY, (node, int(length))) if length else (SEQUENCE, (node, 0))
            fields += [] if constant else [(field, node)]
        empty = [("structure_needs_at_least_one_member", (BASE, ("uint8", 0)))]
        types[_full_name(owner, package)] = [], fields or empty
    return types


def _full_name(name: str, package: str) -> str:
    *spaces, leaf = ALIASES.get(name, name).split("/")
    return name if len(spaces) > 1 else f"{spaces[0] if spaces else package}/msg/{leaf}"


def _from_idl(definition: str) -> Types:
    from rosbags.typesys import TypesysError, get_types_from_idl

    texts = filter(str.strip, re.split(r"={80}\nIDL: .*\n", definition))
    try:
        return {name: one for text in texts for name, one in get_types_from_idl(text).items()}
    except TypesysError:
        return {}


@cache
def _typestore(name: str, encoding: str, definition: str) -> "Typestore":
    from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

    store, types = get_typestore(Stores.EMPTY), types_of(name, encoding, definition)
    with suppress(TypesysError):  # Only its own reading has the constants.
        types = types | (get_types_from_msg(definition, name) if definition else {})
    store.register({key: one for key, one in types.items() if key not in store.fielddefs})
    return store
