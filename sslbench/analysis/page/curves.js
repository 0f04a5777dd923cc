// The curves of the chosen dataset are read from the table beside them, so the two cannot disagree.
const picker = document.getElementById("picker");
const chart = picker.querySelector("svg");
// With the colours of a light page, for the download.
const [INK, FAINT, GRID] = ["var(--ink, #1c2330)", "var(--faint, #d3d8e0)", "var(--grid, #e9ecf1)"];
const COLORS = ["var(--blue, #0072b2)", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const [WIDTH, LEFT, RIGHT, TOP, BOTTOM, LINE] = [330, 36, 322, 22, 220, 15];

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Round numbers that span the values in about five steps.
function ticks(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

const nameOf = (row) => row.cells[0].textContent;
const scoresOf = (row) => [...row.cells].slice(1, -1).map((cell) => Number(cell.dataset.value));

// The dataset's best methods and the baseline, whatever order the reader has sorted them into.
function colorsOf(table) {
  table.bestFirst ??= [...table.tBodies[0].rows];
  const unused = [...COLORS];
  const colorOf = (row) => (nameOf(row) === picker.dataset.baseline ? INK : unused.shift());
  return new Map(table.bestFirst.map((row) => [row, colorOf(row)]).filter(([, color]) => color));
}

function drawAxes(table, levels, x, y) {
  const budgets = [...table.tHead.rows[1].cells].slice(1, -1);
  const middle = { "text-anchor": "middle" };
  add(chart, "text", { x: 0, y: 11 }, table.tHead.rows[0].textContent);
  add(chart, "text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 2 * LINE, ...middle }, "labelled rows");
  budgets.forEach((cell, i) => add(chart, "text", { x: x(i), y: BOTTOM + LINE, ...middle }, cell.textContent));
  for (const level of levels) {
    add(chart, "line", { x1: LEFT, x2: RIGHT, y1: y(level), y2: y(level), style: `stroke: ${GRID}` });
    add(chart, "text", { x: LEFT - 5, y: y(level) + 4, "text-anchor": "end" }, level);
  }
}

function drawKey(colors) {
  [...colors].forEach(([row, color], i) => {
    const y = BOTTOM + (3.3 + i) * LINE;
    add(chart, "rect", { x: LEFT, y: y - 5, width: 16, height: 3, style: `fill: ${color}` });
    add(chart, "text", { x: LEFT + 22, y }, nameOf(row));
  });
  chart.setAttribute("viewBox", `0 0 ${WIDTH} ${BOTTOM + (3 + colors.size) * LINE}`);
}

function drawCurves(table) {
  const [rows, colors] = [[...table.tBodies[0].rows], colorsOf(table)];
  const levels = ticks(rows.flatMap(scoresOf).filter(Number.isFinite));
  const x = (i) => LEFT + ((RIGHT - LEFT) * (i + 0.25)) / (scoresOf(rows[0]).length - 0.5);
  const y = (score) => BOTTOM - ((BOTTOM - TOP) * (score - levels[0])) / (levels.at(-1) - levels[0]);
  chart.replaceChildren();
  chart.style = `font: 11px sans-serif; fill: ${INK}`;
  drawAxes(table, levels, x, y);
  drawKey(colors);
  const label = add(chart, "text", { class: "label", x: RIGHT, y: BOTTOM - 6, "text-anchor": "end", "font-weight": "bold" });
  for (const row of rows.sort((a, b) => colors.has(a) - colors.has(b))) {
    const color = colors.get(row) ?? FAINT;
    const look = { stroke: "currentColor", fill: "currentColor", "stroke-width": colors.has(row) ? 2 : 1 };
    const curve = add(chart, "g", { class: "curve", style: `color: ${color}`, ...look });
    const points = scoresOf(row).map((score, i) => [x(i), y(score)]).filter(([, at]) => Number.isFinite(at));
    add(curve, "title", {}, nameOf(row));
    add(curve, "polyline", { points: points.join(" "), fill: "none" });
    for (const [cx, cy] of points) add(curve, "circle", { cx, cy, r: 1.2 });
    row.style.setProperty("--color", color);
    row.tabIndex = 0;
    row.onmouseenter = row.onfocus = () => {
      chart.querySelector(".picked")?.classList.remove("picked");
      curve.classList.add("picked");
      label.textContent = nameOf(row);
      chart.append(curve, label);
    };
    row.onmouseleave = row.onblur = () => {
      if (curve.matches(".picked")) label.textContent = "";
      curve.classList.remove("picked");
    };
  }
}

function pickDataset() {
  const select = picker.querySelector("select");
  drawCurves(showOnly(picker.querySelector(".beside"), select.selectedIndex).querySelector("table"));
  picker.querySelector(".plot h3").textContent = select.value;
  const file = new XMLSerializer().serializeToString(chart).replace(/var\(--\w+, (#\w+)\)/g, "$1");
  picker.querySelector("a[download]").href = `data:image/svg+xml,${encodeURIComponent(file)}`;
}

picker.addEventListener("change", pickDataset);
picker.addEventListener("keydown", (event) => {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!step || !event.target.matches("tr")) return;
  event.preventDefault();
  event.target[step]?.focus();
});
// On the way back to this page, the browser restores the choice only after the script has run.
addEventListener("pageshow", pickDataset);
