import gymnasium
import numpy as np
import pytest

from bsac_pkg import InputError
from bsac_pkg.training.tasks import default_network, open_task

PLANAR_ROOT = {
    "root.height": ("qpos", "rootz"),
    "root.pitch": ("qpos", "rooty"),
    "root.linear_velocity.x": ("qvel", "rootx"),
    "root.linear_velocity.z": ("qvel", "rootz"),
    "root.angular_velocity.y": ("qvel", "rooty"),
}


def readings(model, data):
    """Every quantity by name, read from MuJoCo's joints."""
    found = {}
    for joint in map(data.joint, range(model.njnt)):
        found |= {f"{joint.name}.position": joint.qpos[0], f"{joint.name}.velocity": joint.qvel[0]}
    if "rootz.position" in found:
        return found | {k: getattr(data.joint(j), v)[0] for k, (v, j) in PLANAR_ROOT.items()}
    root = data.joint("root")
    found["root.height"] = root.qpos[2]
    for name, axes, values in [
        ("orientation", "wxyz", root.qpos[3:]),
        ("linear_velocity", "xyz", root.qvel[:3]),
        ("angular_velocity", "xyz", root.qvel[3:]),
    ]:
        found |= {f"root.{name}.{axis}": x for axis, x in zip(axes, values, strict=True)}
    return found


@pytest.mark.parametrize(
    ("task", "rate_hz"), [("hopper", 125), ("walker", 125), ("humanoid", 200 / 3), ("Ant-v5", 20)]
)
def test_the_interface_describes_what_mujoco_does(task, rate_hz):
    env, interface = open_task(task, {})
    model, data = env.unwrapped.model, env.unwrapped.data
    env.reset(seed=0)
    data.qvel[:] = np.random.default_rng(0).uniform(-30, 30, model.nv)
    action = np.linspace(-0.4, 0.3, model.nu)
    observation = env.step(action)[0]

    found = readings(model, data)
    assert max(map(abs, found.values())) > 10
    for signal, value in zip(interface.observations, observation, strict=True):
        limit = signal.clip or np.inf
        assert value == np.clip(found[signal.name], -limit, limit), signal.name
    for joint, command in zip(interface.joints, action, strict=True):
        assert data.joint(joint.name).qfrc_actuator[0] == pytest.approx(joint.gear_nm * command)
        assert joint.position_limits_rad == tuple(model.joint(joint.name).range)
    assert interface.control_rate_hz == pytest.approx(rate_hz)


def test_humanoid_trains_on_the_start_of_the_stock_observation():
    env, interface = open_task("Humanoid-v5", {})
    stock = gymnasium.make("Humanoid-v5").reset(seed=3)[0]
    assert (len(interface.observations), interface.stock_observation_size) == (45, len(stock))
    assert (env.reset(seed=3)[0] == stock[:45]).all()
    assert interface.joints[5].effort_limit_nm == pytest.approx(300 * 0.4)


def test_a_network_follows_the_body_where_the_paper_gives_none(copycat):
    def parents(task):
        nodes = default_network(*open_task(task, {})).nodes
        return {node.joints: [nodes[p].joints for p in node.parents] for node in nodes.values()}

    assert parents("Ant-v5") == {(f"hip_{n}",): [] for n in "1234"} | {
        (f"ankle_{n}",): [(f"hip_{n}",)] for n in "1234"
    }
    assert parents("HumanoidStandup-v5")["right_knee",] == [
        ("right_hip_x", "right_hip_z", "right_hip_y")
    ]
    assert parents(copycat) == {("action_0", "action_1"): []}


def test_a_changed_observation_gets_no_joint_names():
    _, interface = open_task("hopper", {"exclude_current_positions_from_observation": False})
    assert interface.observation_names == [f"observation_{i}" for i in range(12)]


def test_rescaled_actions_get_no_gears():
    env = gymnasium.wrappers.RescaleAction(
        gymnasium.make("Hopper-v5"), np.float32(0), np.float32(1)
    )
    assert {joint.gear_nm for joint in open_task(env, {})[1].joints} == {None}


def test_a_task_may_name_its_observations_and_need_have_no_time_limit(copycat):
    bare = gymnasium.spec(copycat).entry_point()
    bare.observation_names = ["left", "right"]
    env, interface = open_task(bare, {})
    assert interface.observation_names == ["left", "right"]
    env.reset(seed=0)
    assert [env.step(np.zeros(2))[3] for _ in range(1000)].index(True) == 999


@pytest.mark.parametrize(
    ("task", "kwargs", "message"),
    [
        ("CartPole-v1", {}, "its actions are Discrete"),
        ("Hoper-v5", {}, "Did you mean: `Hopper`"),
        ("hopper", {"gravity": 3}, "gravity"),
        ("Pendulum-v1", {"g": np.ones(1)}, "saved as JSON"),
    ],
)
def test_an_unfit_task_is_refused(task, kwargs, message):
    with pytest.raises(InputError, match=message):
        open_task(task, kwargs)
