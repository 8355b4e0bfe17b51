"""Each topic's rate, gaps and dropouts."""

import numpy as np

from packhunt.bags.analysis.estimates import Estimate
from packhunt.bags.analysis.figures import TopicFigures
from packhunt.bags.analysis.series import thinned
from packhunt.bags.quantiles import quantile
from packhunt.bags.recording import Recording, Topic

# A steady topic has dropped out when a gap is longer than both of these.
DROPOUT_S = 0.5
DROPOUT_PERIODS = 5
MIN_MESSAGES = 10
# Nodes start and stop a little apart.
SHUTDOWN_S = 2.0


def topic_figures(recording: Recording, estimates: list[Estimate]) -> dict[str, TopicFigures]:
    paths_m = {(e.label, e.topic.type): e.path.length_m for e in estimates if e.path}
    found: dict[str, TopicFigures] = {}
    for topic in sorted(recording.topics, key=lambda topic: topic.name):
        time_s = topic.all_s
        figures = TopicFigures(topic.type, len(time_s), topic.undecodable)
        if len(time_s) > 1 and time_s[-1] > time_s[0]:
            longest = np.diff(time_s).argmax()
            figures.rate_hz = float((len(time_s) - 1) / (time_s[-1] - time_s[0]))
            figures.longest_gap_s = float(time_s[longest + 1] - time_s[longest])
            figures.longest_gap_at_s = float(time_s[longest])
        figures.path_m = paths_m.get((topic.name, topic.type))
        found[f"{topic.name} ({topic.type})" if topic.name in found else topic.name] = figures
    return found


def dropouts(topic: Topic, end_s: float) -> list[tuple[float, float]]:
    """The start and length of each, with one that lasts until the bag's end."""
    if len(topic.time_s) < MIN_MESSAGES:
        return []
    gaps_s = np.diff(topic.time_s, append=max(end_s, topic.time_s[-1]))
    limit_s = max(DROPOUT_S, DROPOUT_PERIODS * quantile(thinned(gaps_s[:-1]), 0.9))
    long = gaps_s > limit_s
    long[-1] &= gaps_s[-1] > SHUTDOWN_S
    return list(zip(topic.time_s[long].tolist(), gaps_s[long].tolist(), strict=True))
