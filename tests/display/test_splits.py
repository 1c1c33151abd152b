from matplotlib import pyplot as plt

from compgen_utils.data.splits import load_split
from compgen_utils.display.splits import plot_lengths, plot_splits


def test_the_map_marks_the_withheld_rows_and_says_when_data_is_regenerated(no_data):
    figure = plot_splits(load_split("addprim_jump"), load_split("simple"))
    plt.close(figure)
    jump, simple = figure.axes
    withheld = jump.images[0].get_array().all(axis=1).nonzero()[0]
    ticks = {label.get_text(): label.get_position()[1] for label in jump.get_yticklabels()}
    assert (len(withheld), withheld.mean()) == (21, ticks["jump"])
    assert simple.get_title() == "simple (regenerated)"


def test_the_histogram_counts_each_command_once():
    split = load_split("length")
    figure = plot_lengths(split, split.test[:100], "marked")
    plt.close(figure)
    assert [sum(bars.datavalues) for bars in figure.axes[0].containers] == [16_990, 100, 3_820]
