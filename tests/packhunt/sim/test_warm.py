import subprocess
import sys

# In a process of its own, where no other test has compiled anything.
SCRIPT = """
import gc
from numba.core.registry import CPUDispatcher as CPU
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.sim.loop import Loop

def compiled():
    return {(str(f), str(s)) for f in gc.get_objects() if type(f) is CPU for s in f.signatures}

for name, changes in (
    ("pursuit", {"prey_behaviour": "search", "learning": {"enabled": True, "exploration": 0.5}}),
    ("patrol", {}),
    ("legged", {}),
):
    loop = Loop(load_checked(Run(scenario=name), changes))
    before = compiled()
    for _ in range(120):
        loop.tick()
    assert loop.referee.state.phase == "running"
    assert before and compiled() == before, (name, compiled() - before)
"""


def test_no_control_tick_compiles_or_loads_compiled_code(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
