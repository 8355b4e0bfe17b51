"""What the nets are made of, in torch. Matrices are [feature, sample].

On a CPU, a function that is marked `fused` is replaced by its kernels, which tests hold to it.
"""

import math

import torch
from torch import Tensor

from bsac_pkg.training import fused
from bsac_pkg.training.fused import BETA_1, BETA_2, EPSILON, LOG_STD_MIN, LOG_STD_SPAN, NORM_EPSILON

# A smaller product gains less from bf16 than its casts cost.
MIN_BF16_SIDE = 128


def product(weight: Tensor, x: Tensor, bf16: bool) -> Tensor:
    if bf16 and min(*weight.shape[-2:], x.shape[-1]) >= MIN_BF16_SIDE:
        return (weight.bfloat16() @ x.bfloat16()).float()
    return weight @ x


@fused.on_cpu(fused.Activation.apply)
def activation(x: Tensor, bias: Tensor, layer_norm: bool, squared: bool) -> Tensor:
    """A ReLU or, if `squared`, half its square. The layer norm has no gain or offset."""
    x = x + bias
    if layer_norm:
        variance, mean = torch.var_mean(x, dim=-2, correction=0, keepdim=True)
        x = (x - mean) * (variance + NORM_EPSILON).rsqrt()
    return x.relu().square() / 2 if squared else x.relu()


@fused.on_cpu(fused.Squash.apply)
def squash(raw: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """A sample of a tanh-squashed Gaussian, and its log-density.

    `raw` holds the means above the unbounded log-deviations.
    """
    mean, unbounded = raw.chunk(2)
    log_std = LOG_STD_MIN + LOG_STD_SPAN * unbounded.sigmoid()
    u = mean + log_std.exp() * noise
    # log(1 - tanh(u)^2), in a form that stays finite where tanh rounds to 1.
    log_slope = math.log(4) - 2 * u.abs() - 2 * (-2 * u.abs()).exp().log1p()
    return u.tanh(), (-(noise**2 + math.log(2 * math.pi)) / 2 - log_std - log_slope).sum(0)


@fused.on_cpu(fused.adam)
def adam(state: Tensor, count: Tensor, learning_rate: Tensor, tau: float) -> None:
    """One step of Adam, after which the trailing copy moves `tau` of the way to the weights.

    The rows of `state` are the weights, their trailing copy, the gradient and its two moments.
    """
    weights, trailing, grad, first, second = state
    count.add_(1)
    first.lerp_(grad, 1 - BETA_1)
    second.lerp_(grad * grad, 1 - BETA_2)
    bias_1, bias_2 = (-(count * math.log(beta)).expm1().float() for beta in (BETA_1, BETA_2))
    weights.sub_(learning_rate / bias_1 * first / ((second / bias_2).sqrt() + EPSILON))
    trailing.lerp_(weights, tau)


@fused.on_cpu(fused.bound_rows)
def bound_rows(matrices: Tensor) -> None:
    """Scale each unit's weights and bias to a length of 1."""
    matrices.div_(matrices.norm(dim=-1, keepdim=True))
