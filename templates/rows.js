// Shows the examples of a confusion cell. Without this, each matrix's examples are one plain list.
(() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    // After Back, a browser would restore the text of a control and not its effect.
    if (tag === "input" || tag === "select") element.autocomplete = "off";
    element.append(...children);
    return element;
  };
  const cellName = (row) => `Truth ${row.cells[1].textContent}, predicted ${row.cells[2].textContent}`;

  // The way to a cell for those who do not click on charts.
  function addCellMenu(list) {
    const rows = all("tr[data-cell]", list);
    const names = new Map(rows.map((row) => [row.dataset.cell, cellName(row)]));
    const options = [new Option("All cells", ""), ...[...names].map(([cell, name]) => new Option(name, cell))];
    const onchange = ({ target }) => rows.forEach((row) => row.classList.toggle("other-cell", !["", row.dataset.cell].includes(target.value)));
    if (!list.querySelector(".tools")) list.querySelector(".scroll").before(make("div", { className: "tools" }));
    list.querySelector(".tools").prepend(make("select", { ariaLabel: "Cell of the matrix", onchange }, ...options));
  }

  // On a phone, a row with a long text is shown as a card, in which each value needs its own heading.
  function labelCells(table) {
    if (!table.querySelector(".long")) return;
    table.classList.add("cards");
    const headings = all("thead th", table).map((heading) => heading.textContent);
    all("td", table).forEach((cell) => (cell.dataset.label = headings[cell.cellIndex]));
  }

  function examplesOf(list, rows) {
    const headings = all("thead th", list).map(({ className, textContent }) => make("th", { scope: "col", className }, textContent));
    const table = make("table", {}, make("thead", {}, make("tr", {}, ...headings)), make("tbody", {}, ...rows));
    labelCells(table);
    return [
      make("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: "Examples" }, table),
      make("p", { className: "note" }, `${list.querySelector("summary").textContent}, drawn at random.`),
    ];
  }

  function showExamples(list, cell) {
    const rows = all(`tr[data-cell="${cell}"]`, list).map((row) => make("tr", {}, ...row.cloneNode(true).cells));
    const title = rows.length ? cellName(rows[0]) : "No examples";
    const why = cell === "empty" ? "No row is in this cell." : "The page keeps examples only for the cells with the most mistakes.";
    const dialog = make(
      "dialog",
      { className: "examples", ariaLabel: title, onclose: () => dialog.remove() },
      make("div", { className: "heading" }, make("h2", {}, title), make("button", { type: "button", onclick: () => dialog.close() }, "Close")),
      ...(rows.length ? examplesOf(list, rows) : [make("p", {}, why)]),
    );
    dialog.setAttribute("closedby", "any");
    document.body.append(dialog);
    dialog.showModal();
  }

  const lists = all("[data-matrix]");
  lists.forEach(addCellMenu);
  all(".rows table").forEach(labelCells);
  for (const figures of new Set(all("figure [data-cell]").map((cell) => cell.closest(".figures")))) {
    figures.before(make("p", { className: "note click-hint" }, "Click a cell to see some of its rows."));
    figures.addEventListener("click", ({ target }) => {
      const cell = target.closest("[data-cell]");
      const model = cell?.closest("figure").dataset.model;
      const list = lists.find((one) => one.dataset.matrix === model && one.closest("[data-dataset]").contains(figures));
      if (list) showExamples(list, cell.dataset.cell);
    });
  }
})();
