"""The shared plots draw the numbers that they are given, under the right names."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex

from compgen_utils.display import plots
from compgen_utils.display.results import plot_attention
from compgen_utils.display.style import COLOURS


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def texts(labels):
    return [label.get_text() for label in labels]


def test_strips_keep_a_model_s_row_and_colour_in_every_panel():
    panels = {"a": {"lstm": [0.0], "luong": [0.1, 0.2, 0.9]}, "b": {"luong": [0.5, 0.7]}}
    first, second = plots.strips(panels, bar="median", published={("b", "luong"): 0.8}).axes
    assert texts(first.get_yticklabels()) == ["LSTM", "Luong"]
    for points, seeds in (
        (first.collections[1], [0.1, 0.2, 0.9]),
        (second.collections[0], [0.5, 0.7]),
    ):
        x, y = points.get_offsets().T
        assert (x.tolist(), set(y.round().tolist())) == (seeds, {1})
        assert to_hex(points.get_facecolor()[0]) == COLOURS["luong"]
    assert [line.get_xydata().tolist() for line in first.lines] == [[[0, 0]], [[0.2, 1]]]
    assert second.lines[-1].get_xydata().tolist() == [[0.8, 1]]


def test_a_strip_s_bar_spans_one_standard_error_each_way():
    (axes,) = plots.plot_strips({"mine": [0.1, 0.3]}).axes
    np.testing.assert_allclose(axes.collections[1].get_segments()[0][:, 0], [0.1, 0.3])


def test_curves_show_every_seed_and_join_the_means_or_the_seeds():
    table = pd.DataFrame([[0.1, 0.2], [0.3, 0.8]], columns=[10, 20])  # (seeds, x)
    (axes,) = plots.curves({"": {"luong": table}}).axes
    points = axes.collections[0].get_offsets().tolist()
    assert points == [[10, 0.1], [10, 0.3], [20, 0.2], [20, 0.8]]
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[10, 0.2], [20, 0.5]])
    figure = plots.curves({"": {"luong": table, "theirs": {10: 1, 20: 1}}}, each_seed=True)
    assert [
        list(line.get_ydata()) for line in figure.axes[0].lines[:2]
    ] == table.to_numpy().tolist()
    assert texts(figure.legends[0].get_texts()) == ["Luong", "theirs"]


def test_boxes_put_each_checkpoint_s_seeds_at_its_step():
    (axes,) = plots.boxes([500, 1000], [[0.1, 0.6], [0.2, 0.7], [0.3, 0.8]], {}).axes
    x, y = axes.collections[0].get_offsets().T
    assert sorted(y[x.round() == 1]) == [0.6, 0.7, 0.8]
    assert texts(axes.get_xticklabels()) == ["500", "1,000"]


def test_intervals_follow_their_names_whatever_a_table_s_order():
    table = pd.DataFrame([[2, 1, 4], [6, 5, 7]], ["b", "a"])
    (axes,) = plots.intervals({"": table}, {"a": "one kind", "b": "another"}).axes
    line, point = axes.collections[:2]
    assert texts(axes.get_yticklabels()) == ["a", "b"]
    assert line.get_segments()[0].tolist() == [[1, 1], [4, 1]]
    assert point.get_offsets().tolist() == [[2, 1]]


def test_tiles_have_their_legend_s_colours_and_a_label_for_each_block():
    table = pd.DataFrame([["good", "good", "bad"]], ["model"], ["a", "a", "b"])
    colours = {"bad": "#ff0000", "absent": "#00ff00", "good": "#0000ff"}
    figure = plots.tiles({"": table}, colours, notes={("model", "a"): "note"})
    (axes,) = figure.axes
    drawn = axes.images[0].to_rgba(axes.images[0].get_array())[0]
    assert [to_hex(colour) for colour in drawn] == ["#0000ff", "#0000ff", "#ff0000"]
    assert texts(figure.legends[0].get_texts()) == ["bad", "good"]
    assert (texts(axes.get_xticklabels()), list(axes.get_xticks())) == (["a", "b"], [0.5, 2])
    assert axes.texts[0].get_position() == (0.5, 0)


def test_an_attention_map_cuts_a_long_answer_short_and_keeps_words_as_text():
    figure = plot_attention({"long": ((r"$\bad$", "twice"), ("I_JUMP",) * 50, np.ones((50, 2)))})
    figure.canvas.draw()  # which would fail if the word were read as mathematics
    *shown, rest = texts(figure.axes[0].get_yticklabels())
    assert rest == f"+{50 - len(shown)} more"
    assert set(shown) == {"JUMP"}
