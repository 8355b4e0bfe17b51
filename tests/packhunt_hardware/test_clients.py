"""The emulators on their terminals, with clients that are not ours; and `packhunt emulate`."""

import json
import subprocess
import sys
from pathlib import Path

import dynamixel_sdk as sdk
import pytest
import serial
import typer
from typer.testing import CliRunner

from packhunt.cli.emulate import Device, emulate
from packhunt_hardware import HardwareError, Joint, Servos
from packhunt_hardware.emulators import EMULATORS, Faults

EMULATE = "import typer; from packhunt.cli.emulate import emulate; typer.run(emulate)"


@pytest.fixture
def sdk_port():
    ports = []

    def open_port(rig):
        ports.append(port := sdk.PortHandler(rig.port))
        assert port.setBaudRate(rig.emulator.baud)
        # Its own 34 ms would make these tests a measure of the machine's load.
        port.setPacketTimeout = lambda _: port.setPacketTimeoutMillis(10_000)
        return port

    yield open_port
    for port in ports:
        port.closePort()


def test_robotis_sdk_drives_the_opencr(rig_of, sdk_port, no_device_timeouts):
    rig, packets = rig_of("opencr"), sdk.PacketHandler(2.0)
    port = sdk_port(rig)
    assert packets.ping(port, 200) == (0x5000, sdk.COMM_SUCCESS, 0)
    assert packets.write1ByteTxRx(port, 200, 19, 1) == (sdk.COMM_SUCCESS, 0)
    assert packets.writeTxRx(port, 200, 150, 24, [10] + [0] * 23) == (sdk.COMM_SUCCESS, 0)
    rig.until(lambda: packets.read4ByteTxRx(port, 200, 136)[0] > 0)
    assert rig.outputs() == pytest.approx((0.1 / 0.033,) * 2, rel=0.01)
    table, result, error = packets.readTxRx(port, 200, 10, 172)  # As TurtleBot3's own node does.
    assert (len(table), result, error) == (172, sdk.COMM_SUCCESS, 0)
    assert int.from_bytes(table[42 - 10 : 46 - 10], "little") == 1260


def test_robotis_sdk_drives_the_servos(rig_of, sdk_port):
    rig, packets = rig_of("dynamixel"), sdk.PacketHandler(2.0)
    port = sdk_port(rig)
    goals, motion = (
        sdk.GroupSyncWrite(port, packets, 102, 2),
        sdk.GroupSyncRead(port, packets, 126, 10),
    )
    for id, current in [(1, 100), (2, -100)]:
        assert packets.ping(port, id) == (1020, sdk.COMM_SUCCESS, 0)
        for address, value in [(11, 0), (64, 1)]:
            assert packets.write1ByteTxRx(port, id, address, value) == (sdk.COMM_SUCCESS, 0)
        goals.addParam(id, list(current.to_bytes(2, "little", signed=True)))
        motion.addParam(id)
    assert goals.txPacket() == motion.txRxPacket() == sdk.COMM_SUCCESS
    assert [motion.getData(id, 126, 2) for id in (1, 2)] == [100, 65536 - 100]
    assert packets.write1ByteTxRx(port, 1, 11, 3) == (sdk.COMM_SUCCESS, 7)
    with rig.emulator._lock:
        rig.emulator.servos[1].table[116] = -131073  # Its reply needs stuffing.
    assert packets.read4ByteTxRx(port, 1, 116) == (2**32 - 131073, sdk.COMM_SUCCESS, 0)
    assert packets.reboot(port, 1) == (sdk.COMM_SUCCESS, 0)
    assert rig.outputs()[0] == 0


def test_an_emulator_is_deaf_at_the_wrong_baud_rate(rig_of):
    rig = rig_of("dynamixel", baud=115200)
    rig.start()
    rig.fault("does not answer at 57600 baud")


def test_opening_the_port_resets_an_arduino(rig_of):
    rig = rig_of("arduino", resets_on_open=True)
    rig.faults.boot_s = 0
    with serial.Serial(rig.port, 57600, timeout=20) as port:
        port.write(b"m 20 20\r")
        assert port.readline() == b"OK\r\n"
        rig.until(lambda: rig.body.wheels_rad()[0] > 0.1)
        rig.emulator.unplug()
    rig.emulator.plug()
    with serial.Serial(rig.port, 57600, timeout=20) as port:
        port.write(b"e\r")
        assert port.readline() == b"0 0\r\n"


def test_faults_damage_as_often_as_told_and_alike_from_a_seed():
    data = bytes(10_000)
    assert len(Faults(drop=0.1).damage(data)) == pytest.approx(9_000, abs=150)
    assert len(Faults(insert=0.1).damage(data)) == pytest.approx(11_000, abs=150)
    assert Faults(flip=0.1).damage(data).count(0) == pytest.approx(9_000, abs=150)
    assert Faults(flip=0.1).damage(data) == Faults(flip=0.1).damage(data)


def test_a_link_replaces_nothing_that_is_not_an_emulators(tmp_path):
    notes, foreign, taken = tmp_path / "notes", tmp_path / "foreign", tmp_path / "taken"
    notes.write_text("mine")
    with EMULATORS["opencr"](link=taken):
        foreign.symlink_to(taken.readlink())
        for link in (notes, foreign, taken, tmp_path / "absent/port"):
            with pytest.raises(HardwareError, match="use another name"):
                EMULATORS["opencr"](link=link).start()
        assert foreign.readlink() == taken.readlink()
    assert notes.read_text() == "mine"
    assert sorted(tmp_path.iterdir()) == [foreign, notes]


def test_emulate_serves_its_port_until_told_to_end_even_after_a_kill(tmp_path):
    link = tmp_path / "bus"
    command = [sys.executable, "-c", EMULATE, "dynamixel", "--servos", "2", "--link", str(link)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as killed:
        line = killed.stdout.readline()
        killed.kill()
    assert line == f"{link}\n" and link.is_symlink()
    with subprocess.Popen([*command, "--json", "--fault", "bunch=0.01"], stdout=-1) as process:
        try:
            port = json.loads(process.stdout.readline())["port"]
            with Servos(port, {"knee": Joint(2)}) as servos:
                servos.wait_ready(20)
        finally:
            process.terminate()
    assert process.returncode == 0 and Path(port) == link and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("opencr --fault smoke", "use drop"),
        ("opencr --fault drop=2", "from 0 to 1"),
        ("opencr --fault drop=often", "give a number"),
        ("dynamixel --fault silent_id=2", "emulated servos"),
        ("create2 --servos 2", "for dynamixel"),
    ],
)
def test_emulate_explains_bad_input(line, words):
    assert [device.value for device in Device] == list(EMULATORS)
    app = typer.Typer()
    app.command()(emulate)
    result = CliRunner().invoke(app, line.split())
    assert result.exit_code == 2 and words in result.output
