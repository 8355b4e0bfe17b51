"""A bus of Dynamixel X servos."""

import math
import struct
import time
from collections.abc import Sequence
from pathlib import Path

from packhunt_hardware.codecs import protocol2
from packhunt_hardware.codecs.protocol2 import BROADCAST, Packet
from packhunt_hardware.emulators import x_servo
from packhunt_hardware.emulators.bodies import Clock, Rotors, Shafts
from packhunt_hardware.emulators.emulator import Emulator
from packhunt_hardware.emulators.receiver import Receiver
from packhunt_hardware.emulators.x_servo import BAUDS, MODELS, Servo
from packhunt_hardware.errors import SettingError

_BAD_INSTRUCTION, _BAD_CRC = 2, 3
_REPLY_LEVELS = {protocol2.PING: 0, protocol2.READ: 1}
"""The lowest reply level at which each is answered. The others need 2."""


class DynamixelEmulator(Emulator):
    _TICK_S = 0.02

    def __init__(
        self,
        body: Shafts | None = None,
        link: Path | None = None,
        *,
        ids: Sequence[int] = (1,),
        model: str = "XM430-W350",
        baud: int = 57600,
        clock: Clock = time.monotonic,
    ) -> None:
        """The body's shafts are in the order of `ids`."""
        if model not in MODELS:
            raise SettingError(f"model is {model!r}; give one of {', '.join(MODELS)}")
        bauds = [rate for rate in BAUDS if rate <= MODELS[model].top_baud]
        if baud not in bauds:
            raise SettingError(f"baud is {baud!r}; give one of {', '.join(map(str, bauds))}")
        if not ids or len(set(ids)) < len(ids) or not set(ids) <= set(range(253)):
            raise SettingError(f"the ids are {list(ids)}; give one or more of 0 to 252, each once")
        super().__init__(link, clock=clock)
        kind = MODELS[model]
        # So damped that the stall torque turns a free shaft at the servo's top speed.
        damping_nms = kind.stall_nm / (kind.free_rpm * math.tau / 60)
        self.baud = baud
        self.body = Rotors(len(ids), damping_nms, clock) if body is None else body
        self.servos = {id: Servo(kind, id, baud, self.body, index) for index, id in enumerate(ids)}
        """By the ids that they started with."""
        self._power_on()

    def describe(self) -> str:
        return "   ".join(
            f"id {id} {servo.torque_nm:+5.2f} N m {self.body.state(index)[1]:+6.2f} rad/s"
            for index, (id, servo) in enumerate(self.servos.items())
        )

    def _power_on(self) -> None:
        self._receiver, self._heard_s = Receiver(), self._clock()
        for servo in self.servos.values():
            servo.reboot()

    def _tick(self, now_s: float) -> bytes:
        for servo in self.servos.values():
            servo.watch_bus(now_s - self._heard_s)
        return b""

    def _receive(self, data: bytes, now_s: float) -> bytes:
        said = b""
        for packet in self._receiver.feed(data, now_s):
            if packet.intact:
                self._heard_s = now_s
            servos = {servo.table[x_servo.ID]: servo for servo in self.servos.values()}
            for request, answered in _requests(packet, sorted(servos)):
                reply = self._obey(servos[request.id], request) if request.id in servos else b""
                if answered and reply and request.id not in self.faults.silent_ids:
                    said += reply
                elif packet.instruction == protocol2.SYNC_READ:
                    break  # Each servo waits for the one before it.
        # The bus takes up a new rate once all of its servos have been given it.
        rates = {BAUDS[servo.table[x_servo.BAUD]] for servo in self.servos.values()}
        if len(rates) == 1:
            self.baud = rates.pop()
        return said

    def _obey(self, servo: Servo, request: Packet) -> bytes:
        address, rest = int.from_bytes(request.params[:2], "little"), request.params[2:]
        error, data = 0, b""
        if not request.intact:
            error = _BAD_CRC
        elif request.instruction == protocol2.PING:
            data = struct.pack("<HB", servo.table[0], servo.table[6])
        elif request.instruction == protocol2.READ and len(rest) == 2:
            error, data = servo.read(address, int.from_bytes(rest, "little"))
        elif request.instruction == protocol2.WRITE:
            error = servo.write(address, rest)
        elif request.instruction == protocol2.REBOOT:
            servo.reboot()
        else:
            error = _BAD_INSTRUCTION
        if servo.table[x_servo.REPLY_LEVEL] < _REPLY_LEVELS.get(request.instruction, 2):
            return b""
        alert = protocol2.ALERT if servo.table[x_servo.HARDWARE_ERROR] else 0
        return protocol2.status(request.id, error | alert, data)


def _requests(packet: Packet, ids: list[int]) -> list[tuple[Packet, bool]]:
    """A packet as requests to single servos, each with whether it is answered."""
    instruction, params = packet.instruction, packet.params
    if packet.id != BROADCAST:
        return [(packet, True)]
    if not packet.intact:
        return []
    if instruction == protocol2.SYNC_READ:
        return [(Packet(id, protocol2.READ, params[:4]), True) for id in params[4:]]
    if instruction == protocol2.SYNC_WRITE:
        stride = 1 + int.from_bytes(params[2:4], "little")
        return [
            (Packet(params[at], protocol2.WRITE, params[:2] + params[at + 1 : at + stride]), False)
            for at in range(4, len(params) - stride + 1, stride)
        ]
    return [(packet._replace(id=id), instruction == protocol2.PING) for id in ids]
