"use strict";

// The first click puts the best first.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.ariaSort] ?? heading.dataset.first ?? "ascending";
  const direction = order === "ascending" ? 1 : -1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = order;
  const compare = (a, b) => {
    if (heading.matches(".text")) {
      return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    }
    const missingLast = ("value" in b.dataset) - ("value" in a.dataset);
    return missingLast || direction * (a.dataset.value - b.dataset.value) || 0;
  };
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  showRows(heading.closest(".scroll"));
}

function showRows(frame) {
  const shown = frame.dataset.rows ?? Infinity;
  [...frame.querySelector("tbody").rows].forEach((row, i) => (row.hidden = i >= shown));
}

function shorten(frame) {
  const textContent = `Show all ${frame.querySelector("tbody").rows.length} rows`;
  const button = Object.assign(document.createElement("button"), { className: "more", textContent });
  button.onclick = () => {
    delete frame.dataset.rows;
    showRows(frame);
    button.remove();
  };
  frame.after(button);
  showRows(frame);
}

function showOnly(parent, position) {
  const panes = [...parent.querySelectorAll(":scope > div")];
  panes.forEach((pane, i) => (pane.hidden = i !== position));
  return panes[position];
}

// Tabs of one name open together, so that a chosen budget stays when the controls are shown.
function openTabs({ textContent }, section) {
  for (const button of section.querySelectorAll("menu button")) {
    if (button.textContent !== textContent) continue;
    const buttons = [...button.parentNode.children];
    for (const each of buttons) each.ariaPressed = each === button;
    showOnly(button.closest(".tabs"), buttons.indexOf(button));
  }
}

// Many systems hide scrollbars, and a table would seem to end at the page's edge.
const overflows = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth + 1;
  }
});
for (const frame of document.querySelectorAll(".scroll")) {
  frame.insertAdjacentHTML("beforebegin", '<p class="cue" hidden>Scroll sideways for more columns →</p>');
  overflows.observe(frame);
  if (frame.dataset.rows) shorten(frame);
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th[scope]");
  if (heading) sortBy(heading);
  else if (target.matches("menu button")) openTabs(target, target.closest("section"));
});

