"""Our bags, as the `mcap` and `rosbags` libraries see them."""

import hashlib
import struct

import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from ruamel.yaml import YAML

from falcon_pkg import Team
from packhunt.bags import writer
from packhunt.bags.manifest import RECORD_NAME, Manifest
from packhunt.bags.writer import BagWriter, describe
from packhunt.ros.graph.run import Run
from packhunt.scenario.load import locate


@pytest.fixture(scope="module")
def manifest():
    return describe(Run(scenario="patrol", seed=7))


def count_up(folder, manifest, count):
    with BagWriter(folder, manifest) as bag:
        channel = bag.add_topic("/count", "std_msgs/msg/Int32")
        for number in range(count):
            bag.write(channel, 1000 + number, b"\0\1\0\0" + struct.pack("<i", number))
            bag.flush()


def test_a_bag_holds_its_messages_and_says_how_it_was_made(tmp_path, manifest):
    count_up(tmp_path / "bag", manifest, 3)
    with (tmp_path / "bag/bag.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        assert [m.log_time for _, _, m in reader.iter_messages()] == [1000, 1001, 1002]
        (record,) = reader.iter_metadata()
    stored = Manifest.from_record(record.metadata)
    assert (record.name, stored, stored.seed) == (RECORD_NAME, manifest, 7)
    assert stored.scenario_text == locate("patrol").read_text()
    wolf, rabbit = stored.setting.robots[0], stored.setting.robots[-1]
    assert (wolf.role, rabbit.role) == ("predator", "prey")
    assert wolf.top_speed_mps == pytest.approx(0.21)
    with pytest.raises(ValueError, match="version 1"):
        Manifest.from_record(record.metadata | {"version": "2"})


def test_the_hash_is_of_the_policy_that_ran(tmp_path, manifest):
    Team().save(path := tmp_path / "team.safetensors")
    hashes = describe(Run(policy=str(path))).hashes
    assert hashes == {"policy": hashlib.sha256(path.read_bytes()).hexdigest()} != manifest.hashes
    assert describe(Run(policy="scripted-sides")).hashes == {}
    hopper = describe(Run(scenario="hopper"))
    assert set(hopper.setting.robots[0].effort_limits_nm.values()) == {200}
    assert len(hopper.hashes["policy"]) == 64


def test_an_emulated_lab_does_not_pass_for_a_real_one():
    lab = describe(Run.of(scenario="lab", backend="emulated"))
    assert lab.backend == "emulated"
    assert lab.setting.robots[0].topics["pose"] == "/vrpn_mocap/wolf1/pose"


def test_a_long_recording_is_split_into_files_that_each_stand_alone(
    tmp_path, manifest, monkeypatch
):
    monkeypatch.setattr(writer, "FLUSHES_PER_FILE", 4)
    count_up(tmp_path / "bag", manifest, 10)
    with AnyReader([tmp_path / "bag"]) as reader:
        read = [reader.deserialize(cdr, c.msgtype).data for c, _, cdr in reader.messages()]
    assert read == list(range(10))
    listed = YAML().load(tmp_path / "bag/metadata.yaml")["rosbag2_bagfile_information"]
    assert [file["message_count"] for file in listed["files"]] == [4, 4, 2]
    assert (listed["message_count"], listed["duration"]["nanoseconds"]) == (10, 9)
    with (tmp_path / "bag/bag_2.mcap").open("rb") as file:
        assert [record.name for record in make_reader(file).iter_metadata()] == [RECORD_NAME]


def test_a_recording_is_never_overwritten(tmp_path, manifest):
    count_up(tmp_path / "bag", manifest, 1)
    before = {path: path.read_bytes() for path in (tmp_path / "bag").iterdir()}
    with pytest.raises(FileExistsError):
        BagWriter(tmp_path / "bag", manifest)
    assert {path: path.read_bytes() for path in (tmp_path / "bag").iterdir()} == before
