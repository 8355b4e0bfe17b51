"""A run on the graph that cannot save what it learned says so, and still reports its hunts."""

import json


def ending_of(graph):
    status, stdout, stderr = graph.finish()
    assert "Traceback" not in stderr
    (error,) = [line for line in stderr.splitlines() if line.startswith("error: ")]
    return status, json.loads(stdout), error


def test_learning_that_cannot_be_saved_fails_the_run(start, tmp_path):
    robots = [{"name": f"wolf{n}"} for n in range(4)] + [{"name": "rabbit", "role": "prey"}]
    scenario = {"robots": robots, "learning": {"enabled": True, "folder": "learned"}}
    (tmp_path / "s.yaml").write_text(json.dumps(scenario))
    graph = start("s.yaml --json")
    (tmp_path / "learned").touch()  # The folder has passed its check by now.
    status, figures, error = ending_of(graph)
    assert (status, figures["hunts"]) == (1, 1) and "learned in learned" in error
