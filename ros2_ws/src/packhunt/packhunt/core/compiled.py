"""How a tick's arithmetic is compiled, and its state laid out in arrays.

A compiled function is built for its annotations as its module is imported, and cached on disk,
so no control tick ever waits for the compiler.
"""

from collections.abc import Callable
from functools import cache, partial
from inspect import get_annotations
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from packhunt import readings
from packhunt.readings import Floats

Row = Annotated[Floats, numba.f8[::1]]
Column = Annotated[Floats, numba.f8[:]]
Table = Annotated[Floats, numba.f8[:, ::1]]
Pair = Annotated[readings.Point, numba.types.UniTuple(numba.f8, 2)]
Size = Annotated[tuple[int, int], numba.types.UniTuple(numba.i8, 2)]
Triple = Annotated[readings.Vector, numba.types.UniTuple(numba.f8, 3)]
Ranges = Annotated[NDArray[np.float32], numba.f4[::1]]
Field = Annotated[NDArray[np.float32], numba.f4[:, ::1]]
Mask = Annotated[NDArray[np.bool_], numba.b1[:, ::1]]
Indices = Annotated[NDArray[np.int32], numba.i4[::1]]
Strided = Annotated[NDArray[np.int32], numba.i4[:]]
Labels = Annotated[NDArray[np.int32], numba.i4[:, ::1]]


F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R", bound="Record")

for _shared in (readings.wrap, readings.carried):
    register_jitable(_shared)


class Record:
    """The layout of an array's rows, as annotated fields. Compiled code reads them by name.

    A field that is itself an array is annotated with its shape.
    """

    @classmethod
    def array(cls, rows: int = 1, **values: object) -> Any:
        array = np.zeros(rows, _dtype(cls))
        for name, value in values.items():
            array[name] = value
        return array

    if TYPE_CHECKING:

        def __getitem__(self: R, row: int | slice) -> R: ...

        def __len__(self) -> int: ...


def compiled(function: F) -> F:
    """It can allocate nothing, and so counts no references."""
    return _built(function, _nrt=False)


def allocating(function: F) -> F:
    return _built(function)


def _built(function: F, **options: bool) -> F:
    given = (kind for name, kind in get_annotations(function).items() if name != "return")
    njit: Any = numba.njit
    return cast(
        F,
        njit(
            tuple(map(_numba_type, given)), cache=True, nogil=True, error_model="numpy", **options
        )(function),
    )


def bound(function: Callable[..., T], *arrays: Any) -> Callable[..., T]:
    """A compiled function with its first arguments given, at a third of the cost of a call.

    Their types are checked now, and none ever again: any further array must be as annotated.
    """
    dispatcher: Any = function
    (types,) = dispatcher.signatures
    if tuple(map(_type_of, arrays)) != types[: len(arrays)]:
        raise TypeError(f"{function.__name__} takes {types}")
    return partial(dispatcher.get_overload(types), *arrays)


def inlined(function: F) -> F:
    """Plain Python that compiled code may call too. It costs nothing until then."""
    return register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    if isinstance(value, np.ndarray):
        return _array_type(value.dtype, value.ndim, value.flags.c_contiguous)
    return numba.typeof(value)


@cache  # numba.typeof takes longer over a record than the rest of a robot's set-up.
def _array_type(dtype: np.dtype[Any], ndim: int, contiguous: bool) -> Any:
    return numba.types.Array(numba.from_dtype(dtype), ndim, "C" if contiguous else "A")


def _dtype(record: type) -> np.dtype[Any]:
    fields = get_type_hints(record, include_extras=True).items()
    return np.dtype(
        [
            (n, float, t.__metadata__[0]) if hasattr(t, "__metadata__") else (n, t)
            for n, t in fields
        ],
        align=True,
    )


def _numba_type(kind: Any) -> Any:
    if hasattr(kind, "__metadata__"):
        return kind.__metadata__[0]
    if issubclass(kind, Record):
        return numba.from_dtype(_dtype(kind))[::1]
    if issubclass(kind, tuple):  # A NamedTuple.
        fields = get_annotations(kind).values()
        return numba.types.BaseTuple.from_types(list(map(_numba_type, fields)), kind)
    return numba.typeof(kind())
