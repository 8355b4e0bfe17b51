import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bsac_pkg import InputError, Node, StrategyNetwork
from bsac_pkg.training.tasks import open_task

JOINTS = ["hip", "knee", "ankle"]
CHAIN = """\
nodes:
  a: {joints: [hip]}
  b: {joints: [knee], parents: [a]}
  c: {joints: [ankle], parents: [b]}
"""


def load(tmp_path, content):
    path = tmp_path / "leg.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return StrategyNetwork.load(path, JOINTS)


@pytest.mark.parametrize(
    ("name", "task", "edges"),
    [
        # As indices into the action: each node's joints, then its parent's. From the paper's code.
        ("hopper-3p", "hopper", {(0,): (), (1,): (0,), (2,): (1,)}),
        ("walker-5p", "walker", {(0, 3): (), (1,): (0, 3), (2,): (1,), (4,): (0, 3), (5,): (4,)}),
        (
            "humanoid-3p",
            "humanoid",
            {(0, 1, 2): (), tuple(range(3, 11)): (0, 1, 2), tuple(range(11, 17)): (0, 1, 2)},
        ),
        (
            "humanoid-5p",
            "humanoid",
            {(0, 1, 2): ()}
            | dict.fromkeys([(3, 4, 5, 6), (7, 8, 9, 10), (11, 12, 13), (14, 15, 16)], (0, 1, 2)),
        ),
        (
            "humanoid-9p",
            "humanoid",
            {(0, 1, 2): (), (6,): (3, 4, 5), (10,): (7, 8, 9), (13,): (11, 12), (16,): (14, 15)}
            | dict.fromkeys([(3, 4, 5), (7, 8, 9), (11, 12), (14, 15)], (0, 1, 2)),
        ),
        ("sac", "hopper", {(0, 1, 2): ()}),
    ],
)
def test_shipped_networks_have_the_published_shape(name, task, edges):
    joints = open_task(task, {})[1].joint_names
    nodes = StrategyNetwork.load(name, joints).nodes

    def indices(*names):
        return tuple(joints.index(joint) for name in names for joint in nodes[name].joints)

    assert {indices(name): indices(*node.parents) for name, node in nodes.items()} == edges


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CHAIN.replace("[hip]}", "[hip], parents: [c]}"), "a -> b -> c -> a is a cycle"),
        (CHAIN.replace("parents: [a]", "parents: [b]"), "b -> b is a cycle"),
        (CHAIN.replace("knee", "kne"), "nodes.b.joints: unknown joint 'kne'; did you mean 'knee'"),
        (CHAIN.replace("[knee]", "[knee, hip]"), "nodes.b.joints: 'hip' is already in node 'a'"),
        (CHAIN.rpartition("  c:")[0], "no node moves ankle"),
        (CHAIN.replace("[a]", "[z]"), "nodes.b.parents: unknown node 'z'; the nodes are a, b, c"),
        (CHAIN.replace("[a]", "[a, a]"), "list 'a' once"),
        (CHAIN.replace("parents: [a]", "parent: [a]"), "nodes.b.parent: "),
        (CHAIN.replace("[hip]", "[]"), "nodes.a.joints: "),
        (CHAIN.replace("  c:", "  b:"), 'duplicate key "b"'),
        (CHAIN.replace("  c:", "\tc:"), "line 4"),
        ("version: 2\n" + CHAIN, "version: "),
        ("", "expected `nodes:`"),
        (b"\xff\x00\xfe", "unacceptable character"),
        pytest.param("#" * 70_000, "at most 64000 bytes", id="too long"),
        pytest.param("nodes: " + "[" * 600, "nested too deeply", id="too deep"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_fault(tmp_path, content, message):
    with pytest.raises(InputError) as error:
        load(tmp_path, content)
    assert "leg.yaml: " in str(error.value)
    assert message in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        CHAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        CHAIN.encode("utf-16"),
        CHAIN.replace("[", "").replace("]", ""),
        CHAIN.replace("[hip]}", "[hip], parents: }"),
    ],
    ids=["windows", "utf-16", "no brackets", "empty parents"],
)
def test_files_as_people_write_them_mean_the_same(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CHAIN)


def test_nodes_may_be_numbered(tmp_path):
    numbered = "nodes:\n  1: {joints: [hip]}\n  2: {joints: [knee, ankle], parents: 1}"
    assert load(tmp_path, numbered).nodes["2"].parents == ("1",)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(InputError, match="hopper-3p, humanoid-3p"):
        StrategyNetwork.load("hoper", JOINTS)


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.permutations(range(6)), st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_parents_act_before_their_children_however_they_are_listed(listed, pairs):
    edges = {(a, b) for a, b in pairs if a < b}
    network = StrategyNetwork(
        nodes={
            f"n{i}": Node(joints=[f"j{i}"], parents=[f"n{a}" for a, b in edges if b == i])
            for i in listed
        }
    )
    order = network.joint_order()
    assert sorted(order) == [f"j{i}" for i in range(6)]
    assert all(order.index(f"j{a}") < order.index(f"j{b}") for a, b in edges)


def test_a_saved_network_loads_as_it_was(diamond, tmp_path):
    diamond.save(tmp_path / "net.yaml")
    loaded = StrategyNetwork.load(tmp_path / "net.yaml", diamond.joint_order())
    assert list(loaded.nodes.items()) == list(diamond.nodes.items())
