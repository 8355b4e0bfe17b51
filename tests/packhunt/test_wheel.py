import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import falcon_pkg
import packhunt


def test_the_wheel_alone_runs_a_hunt(tmp_path, request):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, request.config.rootpath], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert any(name.endswith("launch/pursuit.launch.py") for name in wheel.namelist())
        wheel.extractall(site := tmp_path / "site")
    # Compiling would take most of this test. numba checks that its files are of the same source.
    for package in (falcon_pkg, packhunt):
        here = Path(package.__path__[0])
        for path in here.rglob("*.nb[ic]"):
            copy = site / path.relative_to(here.parent)
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(path, copy)
        for source in (site / here.name).rglob("*.py"):
            shutil.copystat(here.parent / source.relative_to(site), source)
    code = (
        "import sys, falcon_pkg, packhunt.cli as cli\n"
        "assert all(m.__file__.startswith(sys.argv[1]) for m in (falcon_pkg, cli))\n"
        "cli.app(['eval', '--hunts', '1', '--json'])"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, site], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert json.loads(output)["captured"] == 1
