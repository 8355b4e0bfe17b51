"""What was wanted of a robot, what was sent to it, and what it did."""

import numpy as np

from packhunt.bags.analysis.figures import Commands
from packhunt.bags.analysis.motion import Motion
from packhunt.bags.analysis.series import FRESH_S, mean, rms, thinned
from packhunt.bags.quantiles import median
from packhunt.readings import Floats

CHANGED_MPS = 0.005
CHANGED_RADPS = 0.05
# A recorder may log an answer this much before the message that it answers.
LOGGING_SKEW_S = 0.005
LAGS_S = np.arange(0, 1.01, 0.01)
LAG_SAMPLES = 2000


def compare(wanted: Motion | None, sent: Motion, achieved: Motion | None) -> Commands:
    time_s = thinned((achieved or sent).speed_mps.time_s, 1_000_000)
    time_s = time_s[np.isfinite(sent.speed_mps.at(time_s))]
    sent_mps = sent.speed_mps.at(time_s)
    tops = [finite and float(np.abs(finite.values).max()) for finite in (s.finite() for s in sent)]
    figures = Commands(sent_mps=mean(abs(sent_mps)), top_sent_mps=tops[0], top_sent_radps=tops[1])
    if wanted:
        figures.wanted_mps = mean(abs(np.nan_to_num(wanted.speed_mps.at(time_s))))
        figures.changed_s = _changed_s(wanted, sent)
        if len(latencies_s := _latencies_s(wanted.speed_mps.time_s, sent.speed_mps.time_s)):
            figures.latency_s = median(latencies_s)
            figures.max_latency_s = float(latencies_s.max())
    if achieved:
        achieved_mps = achieved.speed_mps.at(time_s)
        figures.achieved_mps = mean(abs(achieved_mps))
        figures.speed_error_mps = rms(achieved_mps - sent_mps)
        figures.turn_error_radps = rms(achieved.turn_radps.at(time_s) - sent.turn_radps.at(time_s))
        figures.response_s = _response_s(sent, achieved, thinned(time_s, LAG_SAMPLES))
    return figures


def _changed_s(wanted: Motion, sent: Motion) -> float:
    time_s = sent.speed_mps.time_s
    asked_s = time_s + LOGGING_SKEW_S
    changed = abs(wanted.speed_mps.at(asked_s) - sent.speed_mps.values) > CHANGED_MPS
    changed |= abs(wanted.turn_radps.at(asked_s) - sent.turn_radps.values) > CHANGED_RADPS
    return float(np.minimum(np.diff(time_s), FRESH_S)[changed[:-1]].sum())


def _latencies_s(wanted_s: Floats, sent_s: Floats) -> Floats:
    """From each wanted command to the next that was sent."""
    answers = sent_s.searchsorted(wanted_s - LOGGING_SKEW_S)
    answered = (answers < len(sent_s)) & (wanted_s >= sent_s[0] - LOGGING_SKEW_S)
    return np.maximum(sent_s[answers[answered]] - wanted_s[answered], 0)


def _response_s(sent: Motion, achieved: Motion, time_s: Floats) -> float | None:
    """The delay at which the commands best explain the motion, if they do explain it."""
    unexplained, axes = np.zeros(len(LAGS_S)), 0
    for command, motion, least in zip(sent, achieved, (CHANGED_MPS, CHANGED_RADPS), strict=True):
        earlier, done = command.at(time_s - LAGS_S[:, None]), motion.at(time_s)
        known = np.isfinite(earlier).all(axis=0) & np.isfinite(done)
        earlier, done = earlier[:, known], done[known]
        if known.any() and min(earlier[0].std(), done.std()) > least:
            unexplained += np.square(earlier - done).mean(axis=1) / done.var()
            axes += 1
    best = np.flatnonzero(unexplained <= unexplained.min() + 1e-9)
    explained = axes and unexplained.min() < axes / 2 and best[-1] < len(LAGS_S) - 1
    # Sampled commands cannot tell nearby delays apart; the last is the one that lines them up.
    return float(LAGS_S[best[-1]]) if explained else None
