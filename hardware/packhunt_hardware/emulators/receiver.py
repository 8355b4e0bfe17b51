"""A Protocol 2.0 device's ear."""

import math

from packhunt_hardware.codecs.protocol2 import Decoder, Packet

GIVE_UP_S = 0.1
"""Real devices give up on a half-heard packet sooner, but a busy computer needs the room."""


class Receiver:
    def __init__(self) -> None:
        self._decoder, self._heard_s = Decoder(), -math.inf

    def feed(self, data: bytes, now_s: float) -> list[Packet]:
        if now_s - self._heard_s > GIVE_UP_S:
            self._decoder = Decoder()
        self._heard_s = now_s
        return self._decoder.feed(data)
