"""The update's elementwise operations, in torch, each with a fused numba kernel for the CPU.

The torch form is the definition and runs on any device. The kernel does the same in one call
and fewer passes over memory. Matrices are [feature, sample], so inner loops run along a row.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

from bsac_pkg.storage import Array

NORM_EPSILON = 1e-5
LOG_STD_MIN, LOG_STD_SPAN = -5.0, 7.0
BETA_1, BETA_2, ADAM_EPSILON = 0.9, 0.999, 1e-8
_LOG_SQRT_2PI, _LOG_4 = 0.5 * math.log(2 * math.pi), math.log(4)

FUSED: dict[Callable[..., object], Callable[..., object]] = {}

f32 = np.float32


def _fuses(definition: Callable[..., None]) -> Callable[[Any], Any]:
    def register(kernel: Any) -> Any:
        # Not all of fastmath: a NaN must spread, so that the trainer sees it.
        fastmath = {"reassoc", "contract", "arcp", "nsz"}
        FUSED[definition] = njit(cache=True, error_model="numpy", fastmath=fastmath)(kernel)
        return FUSED[definition]

    return register


def relu(x: Tensor) -> None:
    x.relu_()


@_fuses(relu)
def _relu(x: Array) -> None:
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            # A choice here would compile to a masked store, which is slow on AMD.
            x[i, j] *= f32(x[i, j] > 0)


def relu_backward(grad: Tensor, y: Tensor) -> None:
    """Turn the gradient at a ReLU's output `y` into that at its input, in place."""
    grad.mul_(y > 0)


@_fuses(relu_backward)
def _relu_backward(grad: Array, y: Array) -> None:
    for i in range(grad.shape[0]):
        for j in range(grad.shape[1]):
            grad[i, j] *= f32(y[i, j] > 0)


def norm_relu(x: Tensor, inverse_std: Tensor, y: Tensor, squared: bool) -> None:
    """Layer norm, without gain or offset, of `x` in place.

    `y` becomes its ReLU or, if `squared`, half the square of that.
    """
    variance, mean = torch.var_mean(x, dim=0, correction=0)
    torch.rsqrt(variance + NORM_EPSILON, out=inverse_std)
    torch.clamp(x.sub_(mean).mul_(inverse_std), min=0, out=y)
    if squared:
        y.square_().mul_(0.5)


@_fuses(norm_relu)
def _norm_relu(x: Array, inverse_std: Array, y: Array, squared: bool) -> None:
    width, samples = x.shape
    mean, square = np.zeros(samples, f32), np.zeros(samples, f32)
    for i in range(width):
        for j in range(samples):
            mean[j] += x[i, j]
            square[j] += x[i, j] * x[i, j]
    for j in range(samples):
        mean[j] /= f32(width)
        variance = abs(square[j] / f32(width) - mean[j] * mean[j])
        inverse_std[j] = f32(1) / np.sqrt(variance + f32(NORM_EPSILON))
    for i in range(width):
        for j in range(samples):
            normed = (x[i, j] - mean[j]) * inverse_std[j]
            x[i, j] = normed
            passed = f32(0) if normed < 0 else normed
            y[i, j] = f32(0.5) * passed * passed if squared else passed


def norm_relu_backward(grad: Tensor, normed: Tensor, inverse_std: Tensor, squared: bool) -> None:
    """Turn the gradient at the output of `norm_relu` into that at its input, in place."""
    grad.mul_(normed.relu() if squared else normed > 0)
    grad.sub_(grad.mean(0) + normed * (grad * normed).mean(0)).mul_(inverse_std)


@_fuses(norm_relu_backward)
def _norm_relu_backward(grad: Array, normed: Array, inverse_std: Array, squared: bool) -> None:
    width, samples = grad.shape
    total, along = np.zeros(samples, f32), np.zeros(samples, f32)
    for i in range(width):
        for j in range(samples):
            passed = grad[i, j] * f32(normed[i, j] > 0) * (normed[i, j] if squared else f32(1))
            grad[i, j] = passed
            total[j] += passed
            along[j] += passed * normed[i, j]
    share = f32(1 / width)
    for i in range(width):
        for j in range(samples):
            shift = share * (total[j] + normed[i, j] * along[j])
            grad[i, j] = (grad[i, j] - shift) * inverse_std[j]


def squash(raw: Tensor, noise: Tensor, action: Tensor, log_prob: Tensor) -> None:
    """Sample a tanh-squashed Gaussian, and add its log-density to `log_prob`.

    `raw` holds the means above the unbounded log-deviations. It is left holding the two factors
    that `squash_backward` needs.
    """
    mean, unbounded = raw.chunk(2)
    gate = torch.sigmoid(unbounded)
    log_std = LOG_STD_MIN + LOG_STD_SPAN * gate
    offset = log_std.exp() * noise
    u = mean + offset
    torch.tanh(u, out=action)
    # log(1 - tanh(u)^2), in a form that stays finite where tanh rounds to 1.
    log_slope = _LOG_4 - 2 * u.abs() - 2 * torch.log1p(torch.exp(-2 * u.abs()))
    log_prob.add_((-0.5 * noise * noise - _LOG_SQRT_2PI - log_std - log_slope).sum(0))
    mean.copy_(offset)
    unbounded.copy_(LOG_STD_SPAN * gate * (1 - gate))


@_fuses(squash)
def _squash(raw: Array, noise: Array, action: Array, log_prob: Array) -> None:
    joints, samples = action.shape
    one = f32(1)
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
            raw[i, j] = offset
            raw[joints + i, j] = f32(LOG_STD_SPAN) * gate * (one - gate)


def squash_backward(raw: Tensor, action: Tensor, d_action: Tensor, d_log_prob: Tensor) -> None:
    """Overwrite `raw`, as `squash` left it, with its gradient. `d_log_prob` is one number."""
    offset, gate_slope = raw.chunk(2)
    d_u = d_action * (1 - action * action) + 2 * d_log_prob * action
    gate_slope.mul_(d_u * offset - d_log_prob)
    offset.copy_(d_u)


@_fuses(squash_backward)
def _squash_backward(raw: Array, action: Array, d_action: Array, d_log_prob: Array) -> None:
    joints, samples = action.shape
    weight = d_log_prob[0]
    for i in range(joints):
        for j in range(samples):
            a = action[i, j]
            d_u = d_action[i, j] * (f32(1) - a * a) + f32(2) * weight * a
            raw[joints + i, j] *= d_u * raw[i, j] - weight
            raw[i, j] = d_u


def adam(state: Tensor, count: Tensor, learning_rate: float, tau: float) -> None:
    """One step of Adam, after which the trailing copy moves `tau` of the way to the weights.

    The rows of `state` are the weights, their trailing copy, the gradient and its two moments.
    """
    weights, trailing, grad, first, second = state
    count.add_(1)
    first.lerp_(grad, 1 - BETA_1)
    second.lerp_(grad * grad, 1 - BETA_2)
    spread = (second / (1 - BETA_2**count)).sqrt() + ADAM_EPSILON
    weights.sub_(learning_rate / (1 - BETA_1**count) * first / spread)
    trailing.lerp_(weights, tau)


@_fuses(adam)
def _adam(state: Array, count: Array, learning_rate: float, tau: float) -> None:
    weights, trailing, grad, first, second = state[0], state[1], state[2], state[3], state[4]
    count[0] += 1
    rate = f32(learning_rate / (1 - BETA_1 ** count[0]))
    unbias = f32(1 / (1 - BETA_2 ** count[0]))
    # The moments of a dead unit would decay into subnormal numbers, on which CPUs are slow.
    tiny = f32(1e-30)
    for i in range(len(weights)):
        m = first[i] + f32(1 - BETA_1) * (grad[i] - first[i])
        v = second[i] + f32(1 - BETA_2) * (grad[i] * grad[i] - second[i])
        first[i] = f32(0) if abs(m) < tiny else m
        second[i] = f32(0) if v < tiny else v
        weight = weights[i] - rate * m / (np.sqrt(v * unbias) + f32(ADAM_EPSILON))
        weights[i] = weight
        trailing[i] += f32(tau) * (weight - trailing[i])
