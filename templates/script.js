// Adds the page's controls. Everything can be read without them.
(() => {
  "use strict";
  const root = document.documentElement;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const controls = document.querySelector(".controls");
  root.classList.add("scripted");

  // What a cell is sorted by: its main text, as shown.
  function mainText(cell) {
    const unit = cell.querySelector(root.dataset.unit === "share" ? ".share" : ".count");
    const node = unit ?? [...cell.childNodes].find((child) => child.textContent.trim());
    return node?.textContent.trim() ?? "";
  }

  function numberIn(text) {
    const value = parseFloat(text.replace("−", "-").replace(/[,<>≈ ]/g, ""));
    return text.startsWith("<") ? value / 2 : value;
  }

  // A click sorts best first, the next reverses, and the third restores the order. Dashes stay last.
  function addSorting(table) {
    const body = table.tBodies[0];
    const rows = [...body.rows];
    const headings = all("tr:last-child > th", table.tHead);
    const words = new Intl.Collator(undefined, { numeric: true });
    headings.forEach((heading, column) => {
      const numeric = !heading.classList.contains("w");
      const rising = !numeric || "lower" in heading.dataset;
      const cycle = rising ? ["ascending", "descending"] : ["descending", "ascending"];
      const sort = () => {
        const order = cycle[cycle.indexOf(heading.getAttribute("aria-sort")) + 1];
        headings.forEach((other) => other.removeAttribute("aria-sort"));
        const keyed = rows.map((row) => ({ row, text: mainText(row.cells[column]) }));
        if (order) {
          heading.setAttribute("aria-sort", order);
          const sign = order === "ascending" ? 1 : -1;
          keyed.sort((left, right) => {
            if (!numeric) return sign * words.compare(left.text, right.text);
            const [a, b] = [numberIn(left.text), numberIn(right.text)];
            return isNaN(a) - isNaN(b) || sign * (a - b) || 0;
          });
        }
        body.append(...keyed.map(({ row }) => row));
      };
      heading.append(make("button", { type: "button", title: "Sort", onclick: sort }, ...heading.childNodes));
    });
  }

  function filterFor(table) {
    const oninput = ({ target }) => {
      const wanted = target.value.trim().toLowerCase();
      for (const row of table.tBodies[0].rows) {
        row.hidden = !all("th, .w", row).some((cell) => cell.textContent.toLowerCase().includes(wanted)) && wanted;
      }
    };
    return make("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows", oninput });
  }

  function unitSwitch() {
    const choice = (unit, label) => {
      const onclick = () => {
        root.dataset.unit = unit;
        all(".tools button").forEach((button) => (button.ariaPressed = button.value === unit));
      };
      return make("button", { type: "button", value: unit, ariaPressed: unit === "count", onclick }, label);
    };
    return make("span", { role: "group", ariaLabel: "Show" }, choice("count", "Counts"), choice("share", "Percent"));
  }

  for (const frame of all(".table")) {
    const table = frame.querySelector("table");
    if (frame.classList.contains("sortable")) addSorting(table);
    const tools = make("div", { className: "tools" });
    if (table.tBodies[0].rows.length > 12) tools.append(filterFor(table));
    if (frame.classList.contains("shares")) tools.append(unitSwitch());
    if (tools.childElementCount) frame.querySelector(".scroll").before(tools);
  }

  // Models are matched by name, since each dataset numbers its own.
  function addHighlighting() {
    const datasets = all("[data-dataset]").map((element) => {
      const charted = all(".leaderboard tr[data-model]:has(i)", element);
      return { element, places: new Map(charted.map((row) => [mainText(row.cells[1]), row.dataset.model])) };
    });
    const names = new Set(datasets.flatMap(({ places }) => [...places.keys()]));
    if (names.size < 2) return;
    const onchange = ({ target }) => {
      for (const { element, places } of datasets) {
        const place = places.get(target.value);
        for (const mark of all("[data-model]", element)) {
          const chosen = mark.dataset.model === place;
          if (mark.matches(".series")) mark.classList.toggle("dimmed", place !== undefined && !chosen);
          else mark.classList.toggle("highlighted", chosen);
        }
      }
    };
    const options = [new Option("Highlight a model", ""), ...[...names].map((name) => new Option(name, name))];
    controls.append(make("select", { ariaLabel: "Highlight a model", onchange }, ...options));
  }

  function addThemes() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const other = () => ((root.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
    const button = make("button", { type: "button" });
    const label = () => (button.textContent = other() === "dark" ? "Dark theme" : "Light theme");
    button.onclick = () => {
      root.dataset.theme = other();
      label();
    };
    system.onchange = label;
    label();
    controls.append(button);
  }

  function followScrolling() {
    const links = all('nav a[href^="#"]').filter((link) => document.getElementById(link.hash.slice(1)));
    const top = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top;
    const mark = () => {
      const current = links.findLast((link) => top(link) < 140) ?? links[0];
      if (!current || current.ariaCurrent) return;
      links.forEach((link) => (link.ariaCurrent = link === current ? "true" : null));
      const bar = document.querySelector("nav > ul");
      bar.scrollLeft = current.offsetLeft - bar.clientWidth / 3;
    };
    addEventListener("scroll", mark, { passive: true });
    mark();
  }

  function openPanelsForPrinting() {
    let closed = [];
    addEventListener("beforeprint", () => (closed = all("details:not([open])")).forEach((panel) => (panel.open = true)));
    addEventListener("afterprint", () => closed.forEach((panel) => (panel.open = false)));
  }

  addHighlighting();
  addThemes();
  followScrolling();
  openPanelsForPrinting();
})();
