"""Showing a figure or a diagram, and checking an exercise."""

import base64
import io
import re
from xml.etree import ElementTree

import pytest
from matplotlib import pyplot as plt
from PIL import Image

from compgen_utils.display import chapter
from compgen_utils.display.chapter import check
from compgen_utils.errors import InputError


def test_a_figure_is_shown_once_with_its_texts_kept_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr(chapter, "display", lambda data, **more: shown.append((data, more)))
    figure, axes = plt.subplots()
    axes.plot([0, 1], color="#d55e00")
    chapter.show(figure, "Loss <b>falls</b>", "A rising line")

    (image, options), (caption, _) = shown
    assert options["metadata"]["image/png"]["alt"] == "A rising line"
    assert "Loss &lt;b&gt;falls&lt;/b&gt;" in caption["text/html"]
    assert not plt.fignum_exists(figure.number)
    pixels = Image.open(io.BytesIO(base64.b64decode(image["image/png"]))).convert("RGBA")
    assert {(255, 255, 255, 255), (0xD5, 0x5E, 0, 255)} <= {rgba for _, rgba in pixels.getcolors()}


def test_a_figure_needs_alt_text():
    with pytest.raises(ValueError, match="alt text"):
        chapter.show(plt.Figure(), "A caption", " ")


@pytest.mark.parametrize(
    "file", sorted(chapter.diagram("dam").parent.iterdir()), ids=lambda x: x.stem
)
def test_a_diagram_is_embedded_whole_and_loads_nothing(monkeypatch, file):
    shown = []
    monkeypatch.setattr(chapter, "display", lambda data, **_: shown.append(data))
    chapter.show(chapter.diagram(file.stem), "A caption", 'A "diagram"')
    tag = shown[0]["text/html"]
    assert 'alt="A &quot;diagram&quot;"' in tag
    svg = base64.b64decode(re.search('base64,(.*)"', tag)[1]).decode()
    assert int(ElementTree.fromstring(svg).get("width")) < 480
    assert not re.search(r"href|@import|url\((?!#)", svg)


def test_an_unknown_diagram_is_refused():
    with pytest.raises(InputError, match="attention"):
        chapter.diagram("atention")


def unsolved(x):
    raise NotImplementedError


def broken(x):
    return x + "1"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (lambda x: 2 * x, "Exercise 1 is correct.\n"),
        (lambda x: x, "Exercise 1 is not right yet. Twice 3 is 6.\n"),
        (unsolved, "Exercise 1 is not solved yet."),
        (broken, "It raised TypeError: unsupported operand"),
        (broken, '\n  return x + "1"\n'),
    ],
)
def test_each_outcome_has_its_verdict(capsys, answer, verdict):
    with check("Exercise 1"):
        if answer(3) != 6:
            raise AssertionError("Twice 3 is 6.")
    assert verdict in capsys.readouterr().out


def test_an_interruption_still_stops_the_cell():
    with pytest.raises(KeyboardInterrupt), check("Exercise 1"):
        raise KeyboardInterrupt
