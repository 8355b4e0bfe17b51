import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from bsac_pkg import Policy, StrategyNetwork
from bsac_pkg.training import FRESH_SEED, evaluate
from packhunt.cli import app
from packhunt.description.legged import legged_description
from packhunt.legs.gait import Gait

QUICK = "--set random_steps=100 --set eval_every=200 --set eval_episodes=1 --set critic=[16,16]"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(arguments):
    return CliRunner().invoke(app, f"train joints {QUICK} {arguments}")


def figures(arguments):
    result = train(f"{arguments} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_reported_return_is_that_of_the_saved_policy():
    found = figures("hopper --steps 400 --out out/hop.safetensors")
    returns = evaluate(Policy.load(found["policy"]), gymnasium.make("Hopper-v5"), 20, FRESH_SEED)
    assert found["return"] == pytest.approx(np.mean(returns))
    assert found["steps_per_second"] == pytest.approx(400 / found["train_seconds"])
    with Image.open(found["plot"]) as plot, Image.open(found["animation"]) as animation:
        assert (plot.format, animation.format) == ("PNG", "GIF")
        assert animation.n_frames > 1


def test_runs_repeat_and_never_replace_each_other():
    command = "Pendulum-v1 --steps 200 --seed 3 --task-arg g=2.5"
    first, second = figures(command), figures(command)
    assert first["return"] == second["return"]
    assert first["policy"] != second["policy"]
    assert first["animation"] is None
    assert Policy.load(first["policy"]).interface.task_kwargs == {"g": 2.5}

    resumed = figures(f"{command} --steps 400 --resume")
    assert (resumed["policy"], resumed["steps"]) == (second["policy"], 400)


def test_a_users_urdf_gets_a_network_and_a_policy_that_a_gait_runs(monkeypatch):
    monkeypatch.setattr("bsac_pkg.training.pictures.MAX_FRAMES", 2)
    urdf = ElementTree.tostring(legged_description("quad").urdf, "unicode")
    Path("dog.urdf").write_text(urdf.replace("front_left", "paw"))
    found = figures("dog.urdf --steps 200 --task-arg forward_mps=0.2")
    policy = Policy.load(found["policy"])
    assert Gait(policy).pace.forward_mps == 0.2
    assert found["gait"]["forward_mps"] < 0.1 and "gait" not in policy.interface.task_facts
    assert policy.origin.settings.smoothness > 0
    assert policy.network.nodes["paw_knee"].parents == ("paw_hip",)
    proposed = Path(found["plot"]).with_name("network.yaml")
    assert StrategyNetwork.load(proposed, policy.interface.joint_names) == policy.network


def test_a_run_resumes_after_sigkill():
    command = "hopper --out hop.safetensors --set checkpoint_every_s=0"
    program = [sys.executable, "-c", "from packhunt.cli import main; main()"]
    with subprocess.Popen(program + f"train joints {QUICK} {command}".split()) as process:
        while process.poll() is None and not Path("hop.run/checkpoint.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    resumed = figures(f"{command} --steps 1000 --resume")
    assert resumed["return"] == figures(f"hopper --steps {resumed['steps']}")["return"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hoper", "task hoper"),
        ("CartPole-v1", "bounded, one-dimensional Box"),
        ("hopper --network walker-5p", "unknown joint 'thigh_left_joint'"),
        ("hopper --network leg.yaml", "leg.yaml: no such file"),
        ("hopper --preset fast", "choose from default, large, hopper, humanoid, walking, paper"),
        ("hopper --set lr=1e-3", "unknown setting 'lr'"),
        ("hopper --set gamma=1.5", "setting gamma: "),
        ("hopper --set gamma", "write KEY=VALUE"),
        ("hopper --set trunk=[64", "write KEY=VALUE"),
        ("hopper --set squared_relu=true --set layer_norm=false", "needs layer_norm"),
        ("dog.urdf", "dog.urdf: "),
        ("quad --task-arg speed=1", "speed: "),
        ("quad --task-arg torque_nm=lots", "torque_nm: "),
        ("hopper --resume", "no checkpoint"),
        ("hopper --out mine", "mine exists"),
        ("hopper --out mine/p.safetensors", "choose another output file"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(arguments, message):
    Path("mine").write_text("precious")
    result = train(arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


def test_divergence_is_one_line_too():
    result = train("hopper --set learning_rate=1e6")
    assert result.exit_code == 1
    assert "training diverged" in result.stderr
