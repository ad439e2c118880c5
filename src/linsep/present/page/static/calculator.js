// The model's own arithmetic, in the order in which `linsep predict` does it.

const MOST_RANKED = 5;

// A field's value is a number, or a position among a category's levels (-1 for none of them).
function designRow(model, fields) {
  const row = model.columns.flatMap((column, place) => {
    const field = fields[place];
    if (column.kind === "category") return Array.from({ length: column.width }, (_, level) => Number(level === Number(field.value)));
    const given = column.kind === "date" ? field.valueAsNumber / DAY : Number.parseFloat(field.value);
    const value = Number.isFinite(given) ? given : column.fill;
    return column.floor === null ? value : Math.log(Math.max(value, column.floor));
  });
  const products = model.products.map(([left, right, leftCentre, rightCentre]) => (row[left] - leftCentre) * (row[right] - rightCentre));
  return [...row, ...products];
}

function classify(model, row) {
  const sums = model.coef.map((weights, output) => weights.reduce((sum, weight, place) => sum + weight * row[place], 0) + model.intercept[output]);
  const single = sums.length === 1;
  const scores = single ? [0, sums[0]] : sums;
  const winner = single && model.zeroIsPositive && sums[0] === 0 ? 1 : scores.indexOf(Math.max(...scores));
  // One against the rest shares out the classes' own probabilities; ln σ(s) is written so that it cannot overflow.
  const logits = model.link === "ovr" && !single ? scores.map((s) => Math.min(s, 0) - Math.log1p(Math.exp(-Math.abs(s)))) : scores;
  const top = Math.max(...logits);
  const total = logits.reduce((sum, logit) => sum + Math.exp(logit - top), 0);
  return { winner, scores: single ? [-sums[0], sums[0]] : sums, shares: logits.map((logit) => Math.exp(logit - top) / total) };
}

function showAnswer(model, fields) {
  const [answer, ranking] = ["prediction", "ranking"].map((id) => document.getElementById(id));
  ranking.replaceChildren();
  const { winner, scores, shares } = classify(model, designRow(model, fields));
  const unreadable = fields.findIndex((field) => field.validity.badInput);
  if (unreadable >= 0 || !scores.every(Number.isFinite)) {
    answer.textContent = unreadable >= 0 ? `Check ${model.columns[unreadable].name}` : "Values too large";
    return;
  }
  answer.textContent = model.classes[winner].name;
  for (const code of [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, MOST_RANKED)) {
    const line = htmlElement(ranking, "tr");
    htmlElement(line, "td", { textContent: model.classes[code].name });
    if (model.link === "none") {
      htmlElement(line, "td", { textContent: `score ${Number(scores[code].toPrecision(4))}` });
      continue;
    }
    const percent = 100 * shares[code];
    const bar = htmlElement(htmlElement(line, "td", { className: "meter" }), "span", { className: "bar" });
    Object.assign(bar.style, { width: `${percent}%`, background: model.classes[code].colour });
    htmlElement(line, "td", { textContent: percent > 99.9 ? "> 99.9%" : percent < 0.1 ? "< 0.1%" : `${percent.toFixed(1)}%` });
  }
}

function addField(holder, column) {
  const label = htmlElement(holder, "label", { textContent: column.name });
  if (!column.options) {
    return htmlElement(label, "input", { type: column.input, step: "any", placeholder: "missing" });
  }
  const select = htmlElement(label, "select");
  for (const [text, value] of column.options) select.add(new Option(text, value));
  return select;
}

function startCalculator(model) {
  const holder = document.getElementById("fields");
  const fields = model.columns.map((column) => addField(holder, column));
  const fill = (values) => {
    fields.forEach((field, place) => (field.value = values[place]));
    showAnswer(model, fields);
  };
  for (const { label, values } of model.examples) {
    htmlElement(document.getElementById("examples"), "button", { textContent: label, onclick: () => fill(values) });
  }
  holder.addEventListener("input", () => showAnswer(model, fields));
  fill(model.examples[0].values);
}
