import json

import numpy as np
import onnxruntime
from typer.testing import CliRunner

from bsac_pkg import Policy
from packhunt.cli import app


def test_a_policy_is_exported_and_never_over_a_policy(tmp_path):
    def export(policy, out):
        return CliRunner().invoke(app, ["export", str(policy), "--onnx", str(out), "--json"])

    policy, standing = Policy.load("hopper"), np.float32([[1.25] + [0] * 10])
    policy.save(path := tmp_path / "p.safetensors")
    figures = json.loads(export(path, tmp_path / "p.onnx").stdout)
    session = onnxruntime.InferenceSession(figures["onnx"])
    (action,) = session.run(None, {"observation": standing})
    np.testing.assert_allclose(action, policy.act(standing), atol=1e-5)
    assert export(path, path).exit_code == export("hoper", tmp_path / "q.onnx").exit_code == 2
    assert Policy.load(path).interface == policy.interface
