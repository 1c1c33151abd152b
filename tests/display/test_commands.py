from matplotlib import pyplot as plt

from compgen_utils.data.grammar import interpret
from compgen_utils.display.commands import plot_command, walk


def test_a_walk_turns_before_it_moves():
    poses = walk(interpret("run left and walk right"))
    assert poses == [(0, 0, 0), (0, 0, 3), (-2, 0, 3), (-2, 0, 0), (-2, 1, 0)]


def test_the_tree_shows_each_rule_with_its_meaning():
    figure = plot_command("turn left twice")
    plt.close(figure)
    boxes = [text.get_text() for text in figure.axes[0].texts]
    assert boxes == ["x twice\n→ x x", "x left\n→ LTURN x", "turn\n→ nothing"]
