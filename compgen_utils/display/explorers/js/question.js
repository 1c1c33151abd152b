// A box to type a question in, with examples to click. `answer(text)` shows its answer in `results`,
// and may return a `remark`. If it returns a `problem`, the results are hidden, so that no answer
// ever stands under another question.
import { button, controls, search } from "./controls.js";
import { html } from "./dom.js";

export function questionBox(name, examples, results, answer) {
  const message = html("p", { class: "message", role: "status" });
  function ask(text) {
    const { problem, remark } = answer(text) ?? {};
    message.textContent = problem || remark || "";
    results.style.visibility = problem ? "hidden" : "";
  }
  const box = search(name, examples[0], ask);
  function type(text) {
    box.set(text);
    ask(text);
  }
  const buttons = examples.map((text) => button(text, () => type(text)));
  return { node: html("div", {}, controls(box, ...buttons), message), start: () => type(examples[0]) };
}
