"""A supervisor with no mission, as `packhunt supervise` sets it up."""

import pytest
from rosbags.highlevel import AnyReader
from typer.testing import CliRunner

from packhunt.cli import app
from packhunt.core import from_ros
from packhunt.needs.supervisor import Supervisor
from packhunt.scenario.supervision import load_supervision


def test_a_real_turtlebots_commands_pass_unchanged(shared):
    supervisor = Supervisor(load_supervision(None, "burger", "").fleet("robot"), "robot")
    ticked_s, answers, reports = 0.0, [], []
    with AnyReader([shared("bags/turtlebot3-real")]) as bag:
        for connection, time_ns, data in bag.messages():
            now_s, topic = (time_ns - bag.start_time) / 1e9, connection.topic[1:]
            while ticked_s + 0.05 <= now_s:
                supervisor.inputs["watchdog"](True, ticked_s := ticked_s + 0.05)
                reports += [supervisor.tick(ticked_s)[0]] * (ticked_s > 1)
            if topic in supervisor.inputs:
                reading = from_ros.READERS[topic](bag.deserialize(data, connection.msgtype))
                supervisor.inputs[topic](reading, now_s)
            elif topic == "cmd_vel":
                wanted = from_ros.twist(bag.deserialize(data, connection.msgtype))
                answers += [(wanted, supervisor.on_wanted(wanted, now_s))] * (now_s > 1)
    assert len(answers) > 600
    assert [pair for pair in answers if pair[0] != pair[1]] == []
    assert {(report.state, report.ruling) for report in reports} == {("ready", "none")}
    # 12.20 to 12.26 V, between the cut-off at 11.0 and a full 12.6.
    assert 0.75 <= reports[-1].charge <= 0.79


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", "", "--type"),
        ("", "--type burgr", "--type: there is no robot type"),
        ("", "--type create2", "has no lidar"),
        ("", "--type burger --namespace 1st", "--namespace"),
        ("sources: [{topic: /a/cmd_vel}]", "--type burger --namespace a", "topics.cmd_vel"),
        ("sources: [{topic: a}, {topic: b}]", "--type burger", "would fight"),
        ("{type: burger, safety: {clearence_m: 1}}", "", "did you mean 'clearance_m'"),
        ("{type: burger, needs: {features: [gone.py]}}", "", "needs.features[0]"),
        ("{type: burger, needs: {weights: {whole_pack: 2}}}", "", "no feature of that name"),
    ],
)
def test_a_config_that_cannot_work_is_refused(tmp_path, text, line, cause):
    (path := tmp_path / "robot.yaml").write_text(text)
    result = CliRunner().invoke(app, ["supervise", *[str(path)] * bool(text), *line.split()])
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
