// Uses the page as a reader would, and replaces it by what was seen.
window.addEventListener("load", () => {
  const seen = { problems: window.problems };
  const firstColumn = (root) => [...root.querySelectorAll("tbody td:first-child")].map((td) => td.textContent);

  const ranking = document.getElementById("table-ranking");
  const heading = ranking.querySelectorAll("th button")[1];
  seen.orders = [0, 1].map(() => (heading.click(), firstColumn(ranking)));

  const picker = document.getElementById("picker");
  const select = picker.querySelector("select");
  seen.datasets = [...select.options].map((option) => {
    option.selected = true;
    select.dispatchEvent(new Event("change"));
    const height = (curve) => curve.querySelector("polyline").points[0].y;
    const curves = [...picker.querySelectorAll(".curve")].sort((a, b) => height(a) - height(b));
    return {
      name: option.text,
      table: firstColumn(picker.querySelector(".beside > div:not([hidden])")),
      curves: curves.map((curve) => curve.querySelector("title").textContent),
    };
  });

  const bayesian = document.getElementById("table-bayesian");
  seen.tabShown = [bayesian.checkVisibility()];
  bayesian.closest(".tabs").querySelectorAll("menu button")[1].click();
  seen.tabShown.push(bayesian.checkVisibility());

  seen.brokenImages = [...document.images].filter((image) => !image.naturalWidth).length;
  seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  document.documentElement.textContent = JSON.stringify(seen);
});
