"""Message types: as the bag defines them, or else as the standard does."""

import re
from functools import cache
from typing import Any

from rosbags.interfaces.typing import Typesdict
from rosbags.serde import SerdeError
from rosbags.typesys import (
    Stores,
    TypesysError,
    get_types_from_idl,
    get_types_from_msg,
    get_typestore,
)
from rosbags.typesys.store import Typestore

from packhunt.bags.storage.base import Channel

ENCODINGS = ("cdr", "ros1")


@cache
def types_of(name: str, encoding: str, definition: str) -> Typesdict:
    """The fields of a type and of those that it is made of."""
    types: Typesdict = {}
    try:
        if re.search(r"^\s*module \w+\s*\{", definition, re.MULTILINE):
            for text in filter(str.strip, re.split(r"={80}\nIDL: .*\n", definition)):
                types.update(get_types_from_idl(text))
        elif definition:
            types = get_types_from_msg(definition, name)
    except TypesysError:
        types = {}
    if name in types:  # ROS 1 has `time` built in, and never defines it.
        return get_typestore(Stores.EMPTY).fielddefs | types
    return get_typestore(Stores.ROS1_NOETIC if encoding == "ros1" else Stores.ROS2_JAZZY).fielddefs


def decode(channel: Channel, data: bytes) -> Any:
    """One whole message, with the fields that ROS gives it. Raises ValueError."""
    try:
        store = _typestore(channel.type, channel.encoding, channel.definition)
        read = store.deserialize_ros1 if channel.encoding == "ros1" else store.deserialize_cdr
        return read(data, channel.type)
    except (KeyError, AssertionError, SerdeError, TypesysError) as error:
        raise ValueError(f"{channel.topic}: cannot decode a {channel.type}: {error}") from None


@cache
def _typestore(name: str, encoding: str, definition: str) -> Typestore:
    store = get_typestore(Stores.EMPTY)
    store.register(types_of(name, encoding, definition))
    return store
