"""Runs a function of fixed tensors once, and from then on replays what it did.

With nets this small, autograd, allocation and slicing cost a CPU more than the arithmetic. So each
operation is noted with its buffers, views are dropped, and a replay is a loop over calls whose
arguments are already bound. On a GPU the tape is a CUDA graph.

The function must not branch on a tensor's values, and takes its inputs from tensors that are
written in place.
"""

import gc
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import (
    TorchDispatchMode,
    _disable_current_modes,
    _get_current_dispatch_mode,
)

Call = Callable[[], object]


class Tape:
    def __init__(self, function: Call, device: torch.device) -> None:
        self._function, self._device = function, device
        self._calls: list[Call] = []
        self._has_run = False

    def __call__(self) -> None:
        if self._calls:
            for call in self._calls:
                call()
        elif self._device.type == "cpu":
            with _Recorder() as recorder:
                self._function()
            self._calls = recorder.calls
        elif self._has_run:
            gc.collect()  # Freeing an earlier graph would spoil this one.
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):  # This notes the kernels, and runs none.
                self._function()
            self._calls = [graph.replay]
            graph.replay()
        else:  # cuBLAS sets itself up on first use, which a graph cannot hold.
            self._function()
            self._has_run = True


def run_kernel(kernel: Callable[..., object], *args: object) -> None:
    """Call a numba kernel on the memory of some tensors, and put that on the tape too."""
    recorder = _get_current_dispatch_mode()
    if not isinstance(recorder, _Recorder):
        recorder = _Recorder()
    with _disable_current_modes():
        arrays = (x.numpy() if isinstance(x, Tensor) else x for x in recorder.lasting(args))
        recorder.calls.append(partial(kernel, *arrays))
    recorder.calls[-1]()


class _Recorder(TorchDispatchMode):
    """Results are lent memory, which is lent again once they are dropped, and so stays in cache."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self._blocks: dict[int, Tensor] = {}
        self._free: defaultdict[int, list[Tensor]] = defaultdict(list)

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Skipping it would import it, which takes two seconds.

    def __torch_dispatch__(
        self, operation: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        result, kwargs = operation(*args, **(kwargs or {})), kwargs or {}
        name = operation.overloadpacket.__name__
        if operation.is_view or name == "_unsafe_view":
            return result
        if not name.endswith("_"):
            result = self._lent(result)
        if "empty" not in name:
            self.calls.append(_again(name, self.lasting(args), kwargs, self.lasting(result)))
        return result

    def lasting(self, value: Any) -> Any:
        """The same memory, in a form that neither holds a loan nor is known to autograd."""
        if isinstance(value, list | tuple):
            return [self.lasting(item) for item in value]
        if not isinstance(value, Tensor):
            return value
        if (block := self._blocks.get(value.untyped_storage().data_ptr())) is None:
            return value.data
        return _shaped(block, value)

    def _lent(self, result: Tensor) -> Tensor:
        free = self._free[size := result.untyped_storage().nbytes()]
        block = free.pop() if free else torch.empty(size, dtype=torch.uint8)
        self._blocks[block.data_ptr()] = block
        loan = block.numpy()
        weakref.finalize(loan, free.append, block)
        return _shaped(torch.from_numpy(loan), result).copy_(result)


def _shaped(memory: Tensor, like: Tensor) -> Tensor:
    where = memory.untyped_storage(), like.storage_offset(), like.shape, like.stride()
    return torch.empty(0, dtype=like.dtype).set_(*where)


def _again(name: str, args: list[Any], kwargs: dict[str, Any], result: Tensor) -> Call:
    """An operation as a call that writes into its first result."""
    if name.endswith("_"):
        return partial(getattr(args[0], name), *args[1:], **kwargs)
    if name in ("_to_copy", "clone"):
        return partial(result.copy_, args[0])
    if name in ("ones_like", "zeros", "zeros_like", "new_zeros", "scalar_tensor"):
        return partial(result.copy_, result.clone())
    if name == "sum" and len(args) == 1:  # Only its form with dimensions takes `out`.
        args.append(())
    return partial(getattr(torch, name), *args, **kwargs | {"out": result})
