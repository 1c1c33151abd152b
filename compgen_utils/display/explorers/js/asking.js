// What the explorers that run a network share: the box for a command, and judging an answer.
import { firstMistake } from "./actions.js";
import { html, stat } from "./dom.js";
import { percent, plural } from "./format.js";
import { actionsOf, parse, split } from "./grammar.js";
import { questionBox } from "./question.js";
import { drawWalk } from "./walk.js";

const MOST_WORDS = 20;
const LISTED = 20;

function objection(words, known) {
  if (!words.length) return "Type a command.";
  if (words.length > MOST_WORDS) return `The limit is ${MOST_WORDS} words.`;
  const unknown = words.find((word) => !known.includes(word));
  if (unknown === undefined) return "";
  const list = known.length > LISTED ? "" : ` Its words are: ${known.join(", ")}.`;
  return `The model does not know “${unknown.slice(0, 40)}”.${list}`;
}

// `data.scan` is there only if the models were trained on SCAN.
export function task({ scan }) {
  const spell = (actions) => actions.map((action) => scan?.short[action] ?? action);
  function rightAnswer(words) {
    const tree = scan && parse(words, scan).tree;
    return tree && actionsOf(tree, scan);
  }
  function verdict(actions, right) {
    if (!right) return null;
    const wrong = firstMistake(actions, right) >= 0;
    return html("span", { class: `badge ${wrong ? "wrong" : "right"}` }, wrong ? "✗ wrong" : "✓ right");
  }
  const path = (actions, taken, size, others) => scan && drawWalk(actions, taken, scan, size, others);
  return { spell, rightAnswer, verdict, path };
}

// Calls `answer(words)` for each command that a model can read. `answer` may return an objection.
export function commandBox(data, results, answer) {
  const { words: known } = data.vocabulary;
  return questionBox("Command", data.examples, results, (text) => {
    const words = split(text).map((word) => (known.includes(word) ? word : word.toLowerCase()));
    const problem = objection(words, known) || answer(words);
    const loose = data.scan && !problem && !parse(words, data.scan).tree;
    return { problem, remark: loose && "That is not a SCAN command, so no answer is right." };
  });
}

export const accuracies = ({ train, test }) => [
  ["train ", stat("train", percent(train)), ", test ", stat("test", percent(test))],
];

export const shipping = ({ sizes: [train, test] }) =>
  "The models run in this page. Their accuracies are those of the rounded weights that it holds, " +
  `on ${plural(train, "distinct training command")} and ${plural(test, "test command")}. `;
