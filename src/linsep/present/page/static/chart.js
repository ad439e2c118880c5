// A small SVG chart. Points are given from 0 to 1000 on both axes; text is only ever set as text.

const FRAME = { width: 420, height: 320, right: 10, top: 10, bottom: 44 };
const DAY = 86400000;

function svgElement(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function htmlElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Round values between two ends, as [value, label].
function roundTicks({ low, high, date, whole, unit = "" }) {
  const rough = (high - low) / (date ? 3 : 6);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * [1, 2, 5, 10].find((factor) => power * factor >= rough), whole ? 1 : 0);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, count) => {
    const value = Number(((first + count) * step).toPrecision(15));
    if (date) return [value, new Date(value * DAY).toISOString().slice(step < 1 ? 11 : 0, step < 1 ? 16 : 10)];
    const long = value !== 0 && (step >= 1e5 || step < 1e-4);
    return [value, ((long ? value.toExponential() : String(value)) + unit).replace("e+", "e").replace(/^-/, "−")];
  });
}

// The outline of a matplotlib marker, centred on 0.
function markerPath(marker, radius) {
  if (marker === "o") return `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
  const shapes = { s: [4, 45], D: [4, 0], "^": [3, -90], v: [3, 90], "<": [3, 180], ">": [3, 0], p: [5, -90], P: [8, 0], X: [8, 45] };
  const [corners, turn] = shapes[marker];
  const points = Array.from({ length: corners }, (_, corner) => {
    const angle = ((turn + (360 * corner) / corners) * Math.PI) / 180;
    const reach = radius * (corners === 8 ? (corner % 2 ? 0.6 : 1.6) : corners === 3 ? 1.4 : 1.25);
    return `${(reach * Math.cos(angle)).toFixed(2)} ${(reach * Math.sin(angle)).toFixed(2)}`;
  });
  return `M${points.join("L")}z`;
}

// An axis is {name, low, high}, and may have its own ticks as [value, label].
function newChart(parent, across, up, caption) {
  const figure = htmlElement(parent, "figure");
  const { width, height, top } = FRAME;
  const svg = svgElement(figure, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": caption });
  htmlElement(figure, "figcaption", { textContent: caption });
  const [acrossTicks, upTicks] = [across, up].map((axis) => (axis.ticks ?? roundTicks(axis)).filter(([value]) => axis.low <= value && value <= axis.high));
  const widest = Math.max(0, ...upTicks.map(([, label]) => label.length));
  const left = (up.name ? 32 : 8) + 7 * widest;
  const [right, bottom] = [width - FRAME.right, height - FRAME.bottom];
  const x = (place) => (left + ((right - left) * place) / 1000).toFixed(1);
  const y = (place) => (bottom - ((bottom - top) * place) / 1000).toFixed(1);
  const placeOn = (axis, value) => (1000 * (value - axis.low)) / (axis.high - axis.low);
  const under = svgElement(svg, "g");
  const grid = { stroke: "#1c2430", "stroke-opacity": 0.08 };

  const room = (right - left) / (7 * Math.max(1, ...acrossTicks.map(([, label]) => label.length)) + 4);
  acrossTicks.forEach(([value, label], count) => {
    const at = x(placeOn(across, value));
    svgElement(svg, "path", { d: `M${at} ${top}V${bottom}`, ...grid });
    if (count % Math.ceil(acrossTicks.length / room)) return;
    const anchor = Number(at) + 3.5 * label.length > width ? "end" : "middle";
    svgElement(svg, "text", { x: at, y: bottom + 16, "text-anchor": anchor }, label);
  });
  upTicks.forEach(([value, label], count) => {
    const at = y(placeOn(up, value));
    svgElement(svg, "path", { d: `M${left} ${at}H${right}`, ...grid });
    if (count % Math.ceil(upTicks.length / 18)) return;
    svgElement(svg, "text", { x: left - 6, y: at, dy: 4, "text-anchor": "end" }, label);
  });
  svgElement(svg, "path", { d: `M${left} ${top}H${right}V${bottom}H${left}z`, fill: "none", stroke: "#c3c9d2" });
  const title = { class: "title", "text-anchor": "middle" };
  svgElement(svg, "text", { ...title, x: x(500), y: height - 8 }, across.name);
  svgElement(svg, "text", { ...title, transform: `translate(13 ${y(500)}) rotate(-90)` }, up.name);

  const path = (points) => "M" + points.map(([u, v]) => `${x(u)} ${y(v)}`).join("L");
  return {
    place: (u, v) => [placeOn(across, u), placeOn(up, v)],
    region: (rings, fill) => rings.length && svgElement(under, "path", { d: rings.map(path).join("z"), fill }),
    line: (points, stroke) => svgElement(svg, "path", { d: path(points), stroke, "stroke-width": 1.6, fill: "none" }),
    mark([u, v], style, radius, tip) {
      const transform = `translate(${x(u)} ${y(v)})`;
      svgElement(svgElement(svg, "path", { d: markerPath(style.marker, radius), transform, ...style.paint }), "title", {}, tip);
    },
  };
}

function markStyle({ colour, marker }) {
  return { marker, paint: { fill: colour, "fill-opacity": 0.8, stroke: "#fff", "stroke-width": 0.5 } };
}

function addKey(parent, entries) {
  const key = htmlElement(parent, "p", { className: "key" });
  for (const [label, style] of entries) {
    const entry = htmlElement(key, "span");
    svgElement(svgElement(entry, "svg", { viewBox: "-7 -7 14 14" }), "path", { d: markerPath(style.marker, 4.5), ...style.paint });
    entry.append(label);
  }
}
