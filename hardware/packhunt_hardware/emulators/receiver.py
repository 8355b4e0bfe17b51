"""A Protocol 2.0 device's ear."""

import math

from packhunt_hardware.codecs.protocol2 import Decoder, Packet

GIVE_UP_S = 0.2
"""Real devices give up on a half-heard packet sooner, but a busy computer needs the room."""


class Receiver:
    def __init__(self) -> None:
        self._decoder, self._began_s = Decoder(), -math.inf

    def feed(self, data: bytes, now_s: float) -> list[Packet]:
        if not self._decoder.pending or now_s - self._began_s > GIVE_UP_S:
            self._decoder, self._began_s = Decoder(), now_s
        if packets := self._decoder.feed(data):
            self._began_s = now_s
        return packets
