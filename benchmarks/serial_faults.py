"""Drive every emulator through a damaged line, and check each reading against the body's truth.

python benchmarks/serial_faults.py --seconds 60 --chance 0.001
"""

import argparse
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from packhunt_hardware import BASES, Geometry, Joint, Servos
from packhunt_hardware.emulators import EMULATORS

TOLERANCE_RAD = 0.05
LATE_S = 0.3
"""A true reading is an angle that the wheel or shaft had at some time within this long."""
GEOMETRIES = {"arduino": Geometry(0.033, 0.17, 1920), "andino": Geometry(0.035, 0.137, 585)}


def run(device, options):
    emulator, readings = EMULATORS[device](), []
    body = emulator.body

    def truth_rad():
        return body.state(0)[0] if device == "dynamixel" else body.wheels_rad()[1]

    def note(reading):
        angle_rad = reading.positions_rad[0] if device == "dynamixel" else reading.wheels_rad[1]
        now_s = time.monotonic()
        recent = [truth_rad(), *(rad for then_s, rad in list(truths) if now_s - then_s < LATE_S)]
        readings.append(min(recent) - TOLERANCE_RAD <= angle_rad <= max(recent) + TOLERANCE_RAD)

    truths = deque(maxlen=100)
    if device == "dynamixel":
        driver, command = Servos(emulator.port, {"j": Joint(1)}, on_reading=note), [{"j": 1.0}]
    else:
        kind = BASES["arduino" if device == "andino" else device]
        driver, command = kind(emulator.port, GEOMETRIES.get(device), note), [0.15, 0.3]
    with emulator, driver:
        driver.wait_ready()
        faults, ready = emulator.faults, []
        faults.rng.seed(options.seed)
        faults.drop = faults.insert = faults.flip = options.chance
        faults.bunch_s, faults.both_ways = options.bunch_s, options.both_ways
        end_s = time.monotonic() + options.seconds
        while time.monotonic() < end_s:
            driver.command(*command)
            truths.append((time.monotonic(), truth_rad()))
            ready.append(not driver.fault)
            time.sleep(0.02)
        rate_hz, fault = len(readings) / options.seconds, driver.fault
    return (
        f"| {device} | {rate_hz:.0f} | {readings.count(False)} of {len(readings)} "
        f"| {sum(ready) / len(ready):.1%} | {fault} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--chance", type=float, default=0.001, help="of each fault, for each byte")
    parser.add_argument("--bunch-s", type=float, default=0.016)
    parser.add_argument("--both-ways", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Emulator | Readings a second | Off the truth | Time ready | Fault at the end |")
    began_s = time.process_time()
    with ThreadPoolExecutor(len(EMULATORS)) as pool:
        print(*pool.map(lambda device: run(device, options), EMULATORS), sep="\n")
    print(f"CPU, all together: {(time.process_time() - began_s) / options.seconds:.0%} of a core")


if __name__ == "__main__":
    main()
