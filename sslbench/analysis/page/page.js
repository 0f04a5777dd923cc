"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const compare = (a, b) => {
    if (heading.matches(".text")) {
      return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    }
    const missingLast = ("value" in b.dataset) - ("value" in a.dataset);
    return missingLast || direction * (a.dataset.value - b.dataset.value) || 0;
  };
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
}

function showOnly(parent, position) {
  const panes = [...parent.querySelectorAll(":scope > div")];
  panes.forEach((pane, i) => (pane.hidden = i !== position));
  return panes[position];
}

function openTab(button) {
  const buttons = [...button.parentNode.children];
  for (const each of buttons) each.ariaPressed = each === button;
  showOnly(button.closest(".tabs"), buttons.indexOf(button));
}

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Round numbers that span the values in about five steps.
function ticks(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

// The curves are read from the table beside them, so the two cannot disagree.
function drawCurves(chart, table, colors) {
  const [left, right, top, bottom] = [44, 404, 26, 300];
  const budgets = [...table.tHead.rows[1].cells].slice(1).map((cell) => cell.textContent);
  const rows = [...table.tBodies[0].rows];
  const scores = (row) => [...row.cells].slice(1).map((cell) => Number(cell.dataset.value));
  const levels = ticks(rows.flatMap(scores));
  const x = (i) => left + ((right - left) * (i + 0.25)) / (budgets.length - 0.5);
  const y = (score) => bottom - ((bottom - top) * (score - levels[0])) / (levels.at(-1) - levels[0]);

  chart.replaceChildren();
  add(chart, "text", { x: left, y: 12 }, table.tHead.rows[0].textContent);
  add(chart, "text", { x: (left + right) / 2, y: bottom + 34, "text-anchor": "middle" }, "labelled rows");
  budgets.forEach((name, i) => add(chart, "text", { x: x(i), y: bottom + 17, "text-anchor": "middle" }, name));
  for (const level of levels) {
    add(chart, "line", { x1: left, x2: right, y1: y(level), y2: y(level) });
    add(chart, "text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, level);
  }
  const colorOf = (row) => colors.get(row.cells[0].textContent);
  for (const row of rows.sort((a, b) => !colorOf(b) - !colorOf(a))) {
    const color = colorOf(row) ?? "#c6ccd5";
    const curve = add(chart, "g", { class: "curve", color, "stroke-width": colorOf(row) ? 2 : 1 });
    const points = scores(row).map((score, i) => [x(i), y(score)]);
    add(curve, "title", {}, row.cells[0].textContent);
    add(curve, "polyline", { points: points.join(" ") });
    for (const [cx, cy] of points) add(curve, "circle", { cx, cy, r: 1.5 });
    row.style.setProperty("--color", color);
    row.onmouseenter = () => curve.classList.add("picked");
    row.onmouseleave = () => curve.classList.remove("picked");
  }
}

function pickDataset() {
  const picker = document.getElementById("picker");
  const pane = showOnly(picker.querySelector(".beside"), picker.querySelector("select").selectedIndex);
  const colors = new Map(Object.entries(JSON.parse(picker.dataset.colors)));
  drawCurves(picker.querySelector("svg"), pane.querySelector("table"), colors);
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th[scope]");
  if (heading) sortBy(heading);
  else if (target.matches("menu button")) openTab(target);
});
document.querySelector("#picker select").addEventListener("change", pickDataset);
pickDataset();
