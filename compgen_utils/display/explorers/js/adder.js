// Chapter 17's adders: each scheme's answer to the reader's sum, and where it looks to write it.
import { controls, menu, slider } from "./controls.js";
import { fill, html, note, stat } from "./dom.js";
import { percent } from "./format.js";
import { loadGpt } from "./net_gpt.js";
import { max, mean, range } from "./numbers.js";
import { questionBox } from "./question.js";

const MOST_DIGITS = 40;
const NUMBER = String.raw`\s*(\d+|\d{1,3}(?:[, ]\d{3})+)\s*`;
const SUM = new RegExp(`^${NUMBER}\\+${NUMBER}(?:=\\s*)?$`);
const CSS = `
.scheme { padding: 6px 0; border-top: 1px solid var(--rule); }
.tokens { font: 15px/1.7 ui-monospace, monospace; }
.tokens span { padding: 1px 2px; }
.tokens .column { box-shadow: 0 2px var(--ink); }
.tokens .now { outline: 2px solid var(--ink); margin-left: 3px; }`;

const backwards = (text) => [...text].reverse().join("");

export function render(root, data) {
  const adders = data.adders.map((each) => ({ ...each, ...loadGpt(each) }));
  const state = { at: 0, layer: -1 };
  const [truth, rows] = [html("p"), html("div")];
  let sum;

  function tokenLine(steps) {
    const { at, layer } = state;
    if (at >= steps.length) return note("It had stopped before this step.");
    const maps = layer < 0 ? steps[at].attention : [steps[at].attention[layer]];
    const weights = maps[0].map((_, j) => mean(maps.map((map) => map[j])));
    const tokens = [...sum.question, ...steps.map(({ token }) => token)];
    const toAdd = at < sum.digits ? [1 + at, 2 + sum.digits + at] : [];
    const largest = max(weights);
    const shade = (weight) => `background: color-mix(in srgb, var(--read) ${(55 * weight) / largest}%, transparent)`;
    const token = (weight, j) =>
      html("span", { class: toAdd.includes(j) && "column", style: shade(weight), title: weight.toFixed(3) }, tokens[j]);
    return html("div", { class: "tokens" }, weights.map(token), html("span", { class: "now" }, steps[at].token));
  }

  function row({ scheme, scores, mostDigits }, index) {
    const steps = sum.answers[index];
    const name = html("b", {}, `${scheme}: `);
    const box = (...children) => html("div", { class: "scheme", "data-scheme": scheme }, children);
    if (!steps) return box(html("p", {}, name, `its table of positions ends at ${mostDigits} digits.`));
    const written = steps.map(({ token }) => token).join("");
    const right = written === sum.wanted;
    const shown = backwards(written.replace(/#$/, "")).replace(/^0(?=.)/, "") || "(nothing)";
    const verdict = right ? "✓ right" : written.endsWith("#") ? "✗ wrong" : "✗ did not stop";
    const accuracy = scores.map(([digits, score], i) => [i > 0 && ", ", stat("test", percent(score)), ` at ${digits} digits`]);
    return box(
      html("p", {}, name, html("span", { "data-stat": "answer" }, shown), " ", html("span", { class: `badge ${right ? "right" : "wrong"}` }, verdict)),
      tokenLine(steps),
      note("This seed: ", accuracy),
    );
  }

  function update(change) {
    Object.assign(state, change);
    step.set(state.at);
    fill(rows, adders.map(row));
  }

  function ask(text) {
    const numbers = text.normalize("NFKC").match(SUM)?.slice(1).map((number) => number.replace(/\D/g, ""));
    if (!numbers) return { problem: "Type two whole numbers with a + between them, such as 125 + 98." };
    const digits = max(numbers.map((number) => number.length));
    if (digits > MOST_DIGITS) return { problem: `The limit is ${MOST_DIGITS} digits in each number.` };
    const total = String(BigInt(numbers[0]) + BigInt(numbers[1]));
    const question = `#${numbers.map((number) => backwards(number.padStart(digits, "0"))).join("+")}=`;
    const answers = adders.map((adder) => digits <= adder.mostDigits && adder.generate(question, digits + 2));
    sum = { digits, question, answers, wanted: `${backwards(total.padStart(digits + 1, "0"))}#` };
    fill(truth, "The right answer is ", stat("right", total), ".");
    step.limit(digits + 1);
    update({ at: Math.min(state.at, digits + 1) });
  }

  const step = slider("Token of the answer", 0, 1, (at) => `${at + 1} of ${sum.digits + 2}`, (at) => update({ at }));
  const layers = [[-1, "mean of all"], ...range(adders[0].layers).map((i) => [i, i + 1])];
  const results = html("div", {}, controls(step, menu("Layer", layers, (layer) => update({ layer }))), truth, rows);
  const box = questionBox("Sum", data.examples, results, ask);
  const key =
    "Under each answer is the line as the model sees it, with every number backwards. The box is the token " +
    "being written, and the underlined digits are its column. A strong colour is a large attention weight, " +
    "averaged over the heads. The models run in this page, and the accuracies are those of its rounded weights.";
  root.append(html("style", {}, CSS), box.node, results, note(key));
  box.start();
  return adders;
}
