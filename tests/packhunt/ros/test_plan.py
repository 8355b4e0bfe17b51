import pytest

from packhunt.core.errors import InputError
from packhunt.ros.graph.isolation import Domain
from packhunt.ros.graph.plan import plan
from packhunt.ros.graph.run import Run

pytestmark = pytest.mark.usefixtures("ros")


def test_each_robot_has_a_supervisor_and_a_pilot_in_processes_of_their_own():
    names = {node.name for node in plan(Run())}
    wolves = {
        f"wolf{n}.{kind}" for n in range(1, 5) for kind in ("supervisor", "predator", "watchdog")
    }
    assert names >= {"simulator", "referee", "rabbit.supervisor", "rabbit.prey", *wolves}
    assert "recorder" not in names


def test_a_large_fleet_fits_in_the_32_processes_that_discovery_finds(tmp_path):
    robots = ", ".join(f"{{name: wolf{n}}}" for n in range(60))
    (path := tmp_path / "big.yaml").write_text(f"robots: [{robots}, {{name: r, role: prey}}]")
    nodes = plan(Run(scenario=str(path)))
    assert len(nodes) < 30
    assert len({name for n in nodes if n.kind == "supervisor" for name in n.robots}) == 61


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"backend": "hardware", "speed": 0.2}, "packhunt arm --speed"),
        ({"backend": "hardware", "view": "true"}, "--view web"),
        ({"backend": "hardware", "policy": "untrained"}, "wolf1 loads its own"),
        ({"backend": "hardware", "scenario": "lab", "robot": "rabbit"}, "use wolf1, wolf2"),
        ({"backend": "emulated", "scenario": "swarm"}, "at most 6"),
        ({"backend": "emulated", "scenario": "hopper"}, "only hunts"),
        ({"backend": "gazebo"}, "sim, emulated or hardware"),
        ({"seed": "one"}, "seed"),
        ({"speed": "nan"}, "speed"),
        ({"view": "true"}, "no display"),
        ({"record": "."}, "exists"),
        ({"scenario": "persuit"}, "pursuit"),
    ],
)
def test_a_run_that_cannot_be_made_is_refused_before_it_starts(monkeypatch, arguments, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(InputError, match=cause):
        plan(Run.of(**arguments))


def test_a_simulation_shares_no_domain_with_the_shell_or_another(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "77")
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", "127.0.0.1:11811")
    first, second = Domain(), Domain()
    assert len({77, first.id, second.id}) == 3
    assert first.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert "ROS_DISCOVERY_SERVER" not in first.environment
