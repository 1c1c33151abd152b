"""The type-a-command explorer agrees with the Python parser and walker."""

import random

import pytest
from playwright.sync_api import expect

from compgen_utils.data.grammar import WORDS, GrammarError, all_examples, clauses, parse
from compgen_utils.display.commands import explore_commands, walk

TYPE_EACH = """(input, commands) => commands.map((command) => {
  input.value = command;
  input.dispatchEvent(new Event("input"));
  const root = input.getRootNode();
  const texts = (selector) => [...root.querySelectorAll(selector)].map((node) => node.textContent);
  const place = root.querySelector(".walk").ariaLabel;
  if (root.querySelector(".stale")) return texts(".message")[0];
  return [texts(".box b"), texts(".box .actions")[0], place];
})"""


@pytest.fixture
def box(page, tmp_path):
    path = tmp_path / "explorer.html"
    path.write_text(f"<meta charset='utf-8'>{explore_commands('walk').html()}", encoding="utf-8")
    page.goto(path.as_uri())
    return page.get_by_label("Command", exact=True)


def rules(phrase):
    return [phrase.rule, *(rule for part in phrase.parts for rule in rules(part))]


def in_python(command):
    try:
        phrase = parse(command)
    except GrammarError as error:
        return str(error)
    spelled = (
        " ".join(phrase.actions).replace("I_TURN_LEFT", "LTURN").replace("I_TURN_RIGHT", "RTURN")
    )
    x, y, heading = walk(phrase.actions)[-1]
    place = f"The agent is at ({x}, {y}), facing {('north', 'east', 'south', 'west')[heading]}."
    return [rules(phrase), spelled.replace("I_", ""), place]


def test_it_agrees_with_python_on_commands_and_on_mistakes(box):
    draw = random.Random(0)
    sample = [example.command for example in draw.sample(all_examples(), 300)]
    broken = [
        (*words[: draw.randrange(10)], *draw.sample(WORDS, draw.randrange(3))) for words in sample
    ]
    commands = [" ".join(words) for words in (*(c.words for c in clauses()), *sample, *broken)]
    commands += ["", " JUMP  Twice ", "walk <b>left</b>", "constructor"]
    assert box.evaluate(TYPE_EACH, commands) == [in_python(command) for command in commands]


def test_buttons_extend_the_command_and_the_slider_replays_it(page, box):
    page.get_by_role("button", name="right", exact=True).click()
    expect(box).to_have_value("walk right")
    expect(page.get_by_role("img")).to_have_accessible_name("The agent is at (1, 0), facing east.")
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.get_by_role("img")).to_have_accessible_name("The agent is at (0, 0), facing east.")
