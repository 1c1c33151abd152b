// Chapter 17's GPT, with its five schemes of positions. It reads one token at a time.
import { clamp, mean, range } from "./numbers.js";
import { inner, join, layerNorm, linear, mix, plus, relu, restore, rowOf, softmax } from "./tensors.js";

const TOKENS = "0123456789+=#";
const HEADS = 4;
const ROTARY_BASE = 100;

function rotate(x, place) {
  const pairs = x.length / 2;
  return x.map((value, i) => {
    const angle = place * ROTARY_BASE ** -((i % pairs) / pairs);
    return value * Math.cos(angle) + (i < pairs ? -x[i + pairs] : x[i - pairs]) * Math.sin(angle);
  });
}

const meanOfHeads = (heads) => Array.from(heads[0], (_, j) => mean(heads.map((weights) => weights[j])));

export function loadGpt({ scheme, weights }) {
  const w = restore(weights);
  const [table, distance] = [w["positions.table.weight"], w["positions.distance.weight"]];
  let layers = 0;
  while (`blocks.${layers}.up.weight` in w) layers++;

  // Gives a function that takes the next token, and says what the model then expects and reads.
  function reader() {
    const [columns, earlier] = [[], range(layers).map(() => [])];

    function attend(layer, x) {
      const [place, width] = [columns.length - 1, x.length / HEADS];
      const all = linear(w, `blocks.${layer}.attention.qkv`, x);
      const part = (i) => all.subarray(i * width, (i + 1) * width);
      const turned = (i) => (scheme === "rotary" ? rotate(part(i), place) : part(i));
      earlier[layer].push(range(HEADS).map((h) => ({ key: turned(HEADS + h), value: part(2 * HEADS + h) })));
      return range(HEADS).map((h) => {
        const [query, seen] = [turned(h), earlier[layer].map((heads) => heads[h])];
        const weights = softmax(seen.map(({ key }, j) => (inner(query, key) + byDistance(query, j)) / Math.sqrt(width)));
        return { weights, context: mix(weights, seen.map(({ value }) => value)) };
      });
    }

    function byDistance(query, j) {
      if (!distance) return 0;
      const reach = (distance.shape[0] - 1) / 2;
      return inner(query, rowOf(distance, reach + clamp(columns[j] - columns.at(-1), -reach, reach)));
    }

    return (token) => {
      columns.push(/\d/.test(token) ? columns.at(-1) + 1 : 0);
      let x = rowOf(w["embedding.weight"], TOKENS.indexOf(token));
      if (table) x = plus(x, rowOf(table, scheme === "coupled" ? columns.at(-1) : columns.length - 1));
      const attention = range(layers).map((layer) => {
        const name = `blocks.${layer}`;
        const heads = attend(layer, layerNorm(w, `${name}.norm_1`, x));
        x = plus(x, linear(w, `${name}.attention.out`, heads.map(({ context }) => context).reduce(join)));
        x = plus(x, linear(w, `${name}.down`, relu(linear(w, `${name}.up`, layerNorm(w, `${name}.norm_2`, x)))));
        return heads.map(({ weights }) => weights);
      });
      return { attention, probabilities: softmax(linear(w, "output", layerNorm(w, "norm", x))) };
    };
  }

  // Greedy decoding, until it writes # or has written `limit` tokens.
  function generate(question, limit) {
    const [read, steps] = [reader(), []];
    [...question.slice(0, -1)].forEach(read);
    for (let token = question.at(-1); token !== "#" && steps.length < limit; ) {
      const { attention, probabilities } = read(token);
      token = TOKENS[probabilities.indexOf(Math.max(...probabilities))];
      steps.push({ token, probabilities, attention: attention.map(meanOfHeads) });
    }
    return steps;
  }

  // A sum of n digits needs n + 2 columns, or 3n + 4 places.
  const rows = table?.shape[0] ?? Infinity;
  const mostDigits = scheme === "coupled" ? rows - 2 : Math.floor((rows - 4) / 3);
  return { layers, mostDigits, generate };
}
