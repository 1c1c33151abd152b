"""Chapter 9's explorer gives Python's answers, by keyboard, and draws a true parallelogram."""

import numpy as np
import pytest
from playwright.sync_api import expect

from compgen_utils.display.explorers.analogies import explore_analogies
from compgen_utils.word2vec.vectors import Question, Vectors

WORDS = ("<b>bold</b>", *(f"w{i:02}" for i in range(40)))


def test_the_analogy_explorer(page, tmp_path):
    rng = np.random.default_rng(0)
    models = {name: Vectors(WORDS, rng.normal(size=(41, 30)).astype(np.float32)) for name in "PQ"}
    stored = {
        n: Vectors(WORDS, v.as_bytes(slice(None)).astype(np.float32)) for n, v in models.items()
    }
    # The sections take turns, so the third question is asked second.
    questions = [Question(s, *WORDS[at : at + 4]) for s, at in (("s", 0), ("s", 20), ("t", 9))]
    figure = explore_analogies(models, questions, "random vectors", {"P": 0.0002, "Q": 0.3}).html()
    (tmp_path / "page.html").write_text(f"<meta charset='utf-8'>{figure}", "utf-8")
    page.set_viewport_size({"width": 390, "height": 1200})
    page.goto((tmp_path / "page.html").as_uri())

    def check(a, b, c):
        expect(page.get_by_role("status")).to_contain_text(f"{a} is to {b} as {c} is to what?")
        for name, vectors in stored.items():
            panel, wanted = page.locator(f"[data-model={name}]"), dict(vectors.analogy(a, b, c, 4))
            assert panel.locator("tbody th").all_text_contents() == list(wanted)
            shown = list(map(float, panel.locator("tbody td").all_text_contents()))
            assert shown == pytest.approx(list(wanted.values()), abs=0.0051)
            corners = panel.locator("polyline").get_attribute("points").split()
            at_a, at_c, target, at_b = np.array([each.split(",") for each in corners], float)
            np.testing.assert_allclose(target, at_b - at_a + at_c, atol=1e-6)
            x, y, z = vectors.unit([vectors.index[word] for word in (a, b, c)])
            drawn = np.linalg.norm([at_b - at_a, at_c - at_a, at_c - at_b], axis=1)
            real = np.linalg.norm([y - x, z - x, z - y], axis=1)
            np.testing.assert_allclose(drawn / drawn[0], real / real[0], rtol=1e-4)

    check(*WORDS[:3])
    expect(page.locator("[data-stat=remark]")).to_contain_text(["straightened", "is bent: 30.00%"])
    page.get_by_role("button", name="Next question").press("Enter")
    check(*WORDS[9:12])
    expect(page.locator("[data-stat=wanted]")).to_have_text(WORDS[12])
    page.get_by_label("c", exact=True).press("ArrowDown")
    check(WORDS[9], WORDS[10], WORDS[12])
    page.get_by_label("b", exact=True).press("ArrowUp")  # a and b are now one word
    page.get_by_role("checkbox").press("Space")
    expect(page.locator("[data-stat=answer]")).to_have_text([WORDS[12]] * 2)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
