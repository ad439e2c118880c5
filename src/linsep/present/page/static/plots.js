// Draws the chosen pair of classes, and the learning curves.

const INK = "#1c2430";
const RING = { marker: "o", paint: { fill: "none", stroke: INK, "stroke-width": 0.9 } };

function drawRows(chart, pair, classes, across, up) {
  const [first, second] = classes;
  const lines = [...first.lines, ...second.lines];
  const radius = Math.max(2.2, Math.min(5, 36 / Math.sqrt(lines.length)));
  const wrong = new Set(pair.wrong);
  // Shuffled by a stride, so that neither class is painted over the other.
  const order = [...lines.keys()].sort((a, b) => ((a * 0.618) % 1) - ((b * 0.618) % 1));
  for (const row of order.filter((row) => across[row] >= 0 && up[row] >= 0)) {
    const own = row < first.lines.length ? first : second;
    const tip = `Line ${lines[row]}: ${own.name}`;
    chart.mark([across[row], up[row]], markStyle(own), radius, tip);
    if (wrong.has(row)) chart.mark([across[row], up[row]], RING, radius + 3.5, tip);
  }
}

function planeCaption({ isTheRule, boundary, spread, x, y }) {
  const fitted = boundary.length ? ", with a boundary fitted to those two alone" : "";
  const gaps = x.filter((place, row) => place < 0 || y[row] < 0).length;
  return [
    isTheRule ? "The rows, and the rule's boundary between the two classes." : `On the two columns that tell them apart best${fitted}.`,
    spread ? "Equal values are spread a little." : "",
    gaps ? `Rows that lack a value (${gaps}) are left out.` : "",
  ].join(" ");
}

function showPair(plots, button) {
  const pair = plots.pairs[button?.dataset.pair ?? 0];
  const classes = pair.classes.map((code) => plots.classes[code]);
  for (const cell of document.querySelectorAll("[data-pair]")) cell.setAttribute("aria-pressed", cell === button);
  const holder = document.getElementById("pair");
  holder.replaceChildren();
  htmlElement(holder, "h3", { textContent: classes.map((one) => one.name).join(" and ") });
  htmlElement(holder, "p", { textContent: pair.text });
  const ring = pair.wrong.length ? [["on the wrong side of the whole rule", RING]] : [];
  addKey(holder, [...classes.map((one) => [one.name, markStyle(one)]), ...ring]);
  const panels = htmlElement(holder, "div", { className: "panels" });

  if (pair.plane) {
    const { axes, regions, boundary, x, y } = pair.plane;
    const [across, up] = axes.map(([place, low, high]) => ({ ...plots.axes[place], low, high }));
    const chart = newChart(panels, across, up, planeCaption(pair.plane));
    regions.forEach((rings, side) => chart.region(rings, classes[side].tint));
    drawRows(chart, pair, classes, x, y);
    for (const line of boundary) chart.line(line, INK);
  }
  const [first, second] = classes.map((one) => one.name);
  const scores = { name: "the rule's score", low: pair.score.low, high: pair.score.high };
  const caption = `By the whole rule, which prefers ${first} to the left of 0 and ${second} to the right. Rows are spread vertically only to be seen.`;
  const chart = newChart(panels, scores, { name: "", low: 0, high: 1, ticks: [] }, caption);
  const [zero] = chart.place(0, 0);
  [0, 1000].forEach((end, side) => chart.region([[[end, 0], [zero, 0], [zero, 1000], [end, 1000]]], classes[side].tint));
  const heights = pair.score.x.map((_, row) => (row < classes[0].lines.length ? 550 : 70) + 380 * ((row * 0.7549) % 1));
  drawRows(chart, pair, classes, pair.score.x, heights);
  chart.line([[zero, 0], [zero, 1000]], INK);
}

function showCurves(curves) {
  for (const { across, up, series, caption } of curves) {
    const holder = htmlElement(document.getElementById("curves"), "div");
    addKey(holder, series.map((one) => [one.name, markStyle(one)]));
    const chart = newChart(holder, across, up, caption);
    for (const one of series) {
      const points = one.points.map((point) => chart.place(...point));
      chart.line(points, one.colour);
      if (points.length > 40) continue;
      points.forEach((point, count) => chart.mark(point, markStyle(one), 3.5, `${one.points[count][1]}%`));
    }
  }
}

function startPlots(plots) {
  for (const button of document.querySelectorAll("[data-pair]")) {
    button.addEventListener("click", () => {
      showPair(plots, button);
      document.getElementById("pair").scrollIntoView({ block: "nearest", behavior: "smooth" });
    });
  }
  showPair(plots, document.querySelector(`[data-pair="${plots.first}"]`));
  showCurves(plots.curves);
}
