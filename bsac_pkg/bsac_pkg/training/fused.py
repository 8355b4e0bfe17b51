"""numba kernels that stand in for `layers` on a CPU, each in one call and few passes over memory.

Inner loops run along a row, which is over the samples.
"""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.autograd import Function

from bsac_pkg.storage import Array
from bsac_pkg.training.tape import run_kernel

NORM_EPSILON = 1e-5
LOG_STD_MIN, LOG_STD_SPAN = -5.0, 7.0
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
_LOG_SQRT_2PI, _LOG_4 = 0.5 * math.log(2 * math.pi), math.log(4)

F = TypeVar("F", bound=Callable[..., Any])
f32 = np.float32
# Not all of fastmath: a NaN must spread, so that the trainer sees it.
_kernel = njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"})


def on_cpu(stand_in: Callable[..., Any]) -> Callable[[F], F]:
    def choose(definition: F) -> F:
        @wraps(definition)
        def either(first: Tensor, *rest: Any) -> Any:
            return (stand_in if first.is_cpu else definition)(first, *rest)

        return cast(F, either)

    return choose


class Activation(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, bias: Tensor, layer_norm: bool, squared: bool) -> Tensor:
        """It uses up `x`, which only ever is a product that nothing else reads."""
        y, inverse_std = torch.empty_like(x), torch.empty_like(x[..., :1, :])
        ctx.save_for_backward(x, inverse_std)
        ctx.options = layer_norm, squared
        run_kernel(_activate, *map(_stacked, (x, inverse_std, bias, y)), *ctx.options)
        return y

    @staticmethod
    def backward(ctx: Any, d_y: Tensor) -> tuple[Tensor, Tensor, None, None]:
        d_y = d_y.contiguous()
        d_x, d_bias = torch.empty_like(d_y), torch.empty_like(d_y[..., :1])
        tensors = *ctx.saved_tensors, d_y, d_x, d_bias
        run_kernel(_activate_backward, *map(_stacked, tensors), *ctx.options)
        return d_x, d_bias, None, None


def _stacked(matrices: Tensor) -> Tensor:
    return matrices if matrices.ndim == 3 else matrices[None]


@_kernel
def _activate(
    x: Array, inverse_std: Array, bias: Array, y: Array, layer_norm: bool, squared: bool
) -> None:
    nets, width, samples = x.shape
    for k in range(nets):
        mean, square, scale = np.zeros(samples, f32), np.zeros(samples, f32), inverse_std[k, 0]
        for i in range(width):
            row, offset = x[k, i], bias[k, i, 0]
            for j in range(samples):
                row[j] += offset
                mean[j] += row[j]
                square[j] += row[j] * row[j]
        for j in range(samples):
            mean[j] *= f32(layer_norm / width)
            variance = abs(square[j] / f32(width) - mean[j] * mean[j])
            scale[j] = f32(1) / np.sqrt(variance + f32(NORM_EPSILON)) if layer_norm else f32(1)
        for i in range(width):
            row, out = x[k, i], y[k, i]
            for j in range(samples):
                row[j] = normed = (row[j] - mean[j]) * scale[j]
                passed = f32(0) if normed < 0 else normed
                out[j] = f32(0.5) * passed * passed if squared else passed


@_kernel
def _activate_backward(
    normed: Array,
    inverse_std: Array,
    d_y: Array,
    d_x: Array,
    d_bias: Array,
    layer_norm: bool,
    squared: bool,
) -> None:
    nets, width, samples = d_y.shape
    share = f32(layer_norm / width)
    for k in range(nets):
        total, along, scale = np.zeros(samples, f32), np.zeros(samples, f32), inverse_std[k, 0]
        for i in range(width):
            row, above, out = normed[k, i], d_y[k, i], d_x[k, i]
            for j in range(samples):
                # A choice here would compile to a masked store, which is slow on AMD.
                out[j] = passed = above[j] * f32(row[j] > 0) * (row[j] if squared else f32(1))
                total[j] += passed
                along[j] += passed * row[j]
        for i in range(width):
            row, out, summed = normed[k, i], d_x[k, i], f32(0)
            for j in range(samples):
                out[j] = (out[j] - share * (total[j] + row[j] * along[j])) * scale[j]
                summed += out[j]
            d_bias[k, i, 0] = summed


class Squash(Function):
    @staticmethod
    def forward(ctx: Any, raw: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        action, log_prob = torch.empty_like(noise), torch.empty_like(noise[0])
        ctx.kept = torch.empty_like(raw), action.detach()
        run_kernel(_squash, raw, noise, *ctx.kept, log_prob)
        return action, log_prob

    @staticmethod
    def backward(ctx: Any, d_action: Tensor, d_log_prob: Tensor) -> tuple[Tensor, None]:
        d_raw = torch.empty_like(ctx.kept[0])
        run_kernel(_squash_backward, *ctx.kept, d_action.contiguous(), d_log_prob, d_raw)
        return d_raw, None


@_kernel
def _squash(raw: Array, noise: Array, factors: Array, action: Array, log_prob: Array) -> None:
    joints, samples = action.shape
    one, log_prob[:] = f32(1), 0
    for i in range(joints):
        for j in range(samples):
            gate = one / (one + np.exp(-raw[joints + i, j]))
            log_std = f32(LOG_STD_MIN) + f32(LOG_STD_SPAN) * gate
            offset = np.exp(log_std) * noise[i, j]
            u = raw[i, j] + offset
            decay = np.exp(f32(-2) * abs(u))
            action[i, j] = np.copysign((one - decay) / (one + decay), u)
            log_slope = f32(_LOG_4) - f32(2) * (abs(u) + np.log(one + decay))
            log_prob[j] -= f32(0.5) * noise[i, j] ** 2 + f32(_LOG_SQRT_2PI) + log_std + log_slope
            factors[i, j], factors[joints + i, j] = offset, f32(LOG_STD_SPAN) * gate * (one - gate)


@_kernel
def _squash_backward(
    factors: Array, action: Array, d_action: Array, d_log_prob: Array, d_raw: Array
) -> None:
    joints, samples = action.shape
    for i in range(joints):
        for j in range(samples):
            a = action[i, j]
            d_raw[i, j] = d_u = d_action[i, j] * (f32(1) - a * a) + f32(2) * d_log_prob[j] * a
            d_raw[joints + i, j] = factors[joints + i, j] * (d_u * factors[i, j] - d_log_prob[j])


def adam(state: Tensor, count: Tensor, learning_rate: Tensor, tau: float) -> None:
    run_kernel(_adam, state, count, learning_rate, tau)


@_kernel
def _adam(state: Array, count: Array, learning_rate: Array, tau: float) -> None:
    weights, trailing, grad, first, second = state[0], state[1], state[2], state[3], state[4]
    count[0] += 1
    rate = f32(learning_rate[0] / (1 - BETA_1 ** count[0]))
    unbias = f32(1 / (1 - BETA_2 ** count[0]))
    # The moments of a dead unit would decay into subnormal numbers, on which CPUs are slow.
    tiny = f32(1e-30)
    for i in range(len(weights)):
        m = first[i] + f32(1 - BETA_1) * (grad[i] - first[i])
        v = second[i] + f32(1 - BETA_2) * (grad[i] * grad[i] - second[i])
        first[i] = f32(0) if abs(m) < tiny else m
        second[i] = f32(0) if v < tiny else v
        weight = weights[i] - rate * m / (np.sqrt(v * unbias) + f32(EPSILON))
        weights[i] = weight
        trailing[i] += f32(tau) * (weight - trailing[i])


def bound_rows(matrices: Tensor) -> None:
    for matrix in _stacked(matrices):
        run_kernel(_bound_rows, matrix)


@_kernel
def _bound_rows(matrix: Array) -> None:
    for i in range(len(matrix)):
        row, square = matrix[i], f32(0)
        for j in range(len(row)):
            square += row[j] * row[j]
        row *= f32(1) / np.sqrt(square)
