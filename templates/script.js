// Adds the page's controls. Everything can be read without them.
(() => {
  "use strict";
  const root = document.documentElement;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    // After Back, a browser would restore the text of a control and not its effect.
    if (tag === "input" || tag === "select") element.autocomplete = "off";
    element.append(...children);
    return element;
  };
  const controls = document.querySelector(".controls");
  root.classList.add("scripted");

  // A cell's main text, as shown.
  function mainText(cell) {
    const unit = cell.querySelector(root.dataset.unit === "share" ? ".share" : ".count");
    const node = unit ?? [...(cell.querySelector("div") ?? cell).childNodes].find((child) => child.textContent.trim());
    return node?.textContent.trim() ?? "";
  }

  function numberIn(text) {
    const value = parseFloat(text.replace("−", "-").replace(/[,<>≈ ]/g, ""));
    return text.startsWith("<") ? value / 2 : value;
  }

  // A column of rounded numbers says how the exact ones are ordered. Equal percentages go by their counts.
  function sortKeys(cells) {
    if (cells.some((cell) => cell.dataset.order)) return cells.map((cell) => [Number(cell.dataset.order), 0]);
    return cells.map((cell) => [numberIn(mainText(cell)), numberIn(cell.querySelector(".count")?.textContent ?? "0")]);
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
        const keys = sortKeys(rows.map((row) => row.cells[column]));
        const keyed = rows.map((row, place) => ({ row, key: keys[place], text: mainText(row.cells[column]) }));
        if (order) {
          heading.setAttribute("aria-sort", order);
          const sign = order === "ascending" ? 1 : -1;
          keyed.sort((left, right) => {
            if (!numeric) return sign * words.compare(left.text, right.text);
            const [a, b] = [left.key, right.key];
            return isNaN(a[0]) - isNaN(b[0]) || sign * (a[0] - b[0] || a[1] - b[1]) || 0;
          });
        }
        body.append(...keyed.map(({ row }) => row));
      };
      heading.append(make("button", { type: "button", title: "Sort", onclick: sort }, ...heading.childNodes));
    });
  }

  function filterFor(table) {
    const noMatch = make("div", { className: "no-match", role: "status" });
    const oninput = ({ target }) => {
      const wanted = target.value.trim().toLowerCase();
      const rows = [...table.tBodies[0].rows];
      for (const row of rows) {
        row.hidden = !all("th, .w", row).some((cell) => cell.textContent.toLowerCase().includes(wanted)) && wanted;
      }
      noMatch.textContent = rows.every((row) => row.hidden) ? `No row contains “${target.value.trim()}”.` : "";
    };
    table.after(noMatch);
    return make("input", { type: "search", placeholder: `Filter ${table.tBodies[0].rows.length.toLocaleString("en")} rows`, ariaLabel: "Filter rows", oninput });
  }

  function unitSwitch() {
    const choice = (unit, label) => {
      const onclick = () => {
        root.dataset.unit = unit;
        all(".shares > .tools button").forEach((button) => (button.ariaPressed = button.value === unit));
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
      const listed = all(".leaderboard tr[data-model]", element);
      return { element, places: new Map(listed.map((row) => [mainText(row.cells[1]), row.dataset.model])) };
    });
    const names = new Set(datasets.flatMap(({ places }) => [...places.keys()]));
    if (names.size < 2) return;
    const onchange = ({ target }) => {
      for (const { element, places } of datasets) {
        const place = places.get(target.value);
        for (const mark of all(":is(tr, figure)[data-model]", element)) {
          mark.classList.toggle("highlighted", mark.dataset.model === place);
        }
        // A chart that lacks the model stays as it is.
        for (const chart of all("svg", element)) {
          const series = all(".series", chart);
          const hasModel = series.some((one) => one.dataset.model === place);
          series.forEach((one) => one.classList.toggle("dimmed", hasModel && one.dataset.model !== place));
        }
        element.dispatchEvent(new CustomEvent("highlight", { detail: place }));
      }
    };
    const options = [new Option("Highlight a model", ""), ...[...names].map((name) => new Option(name, name))];
    controls.append(make("select", { ariaLabel: "Highlight a model", onchange }, ...options));
  }

  // Storage is refused in a sandboxed frame, and the theme then lasts until a reload.
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  function addThemes() {
    const saved = withStorage((storage) => storage.getItem("clfreport-theme"));
    if (saved === "dark" || saved === "light") root.dataset.theme = saved;
    const system = matchMedia("(prefers-color-scheme: dark)");
    const other = () => ((root.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark");
    const button = make("button", { type: "button" });
    const label = () => (button.textContent = other() === "dark" ? "Dark theme" : "Light theme");
    button.onclick = () => {
      root.dataset.theme = other();
      withStorage((storage) => storage.setItem("clfreport-theme", root.dataset.theme));
      label();
    };
    system.onchange = label;
    label();
    controls.append(button);
  }

  // Shows one dataset at a time, and returns the function that picks it. The browser's search still finds the others.
  function addDatasetTabs() {
    const datasets = all("[data-dataset]");
    if (datasets.length < 2) return () => {};
    const names = datasets.map((dataset) => dataset.dataset.dataset);
    const idOf = (dataset) => dataset.firstElementChild.id;
    const show = (chosen) => {
      datasets.forEach((dataset, place) => {
        if (dataset === chosen) dataset.removeAttribute("hidden");
        else dataset.setAttribute("hidden", "until-found");
        document.querySelector(`nav a[href="#${idOf(dataset)}"]`)?.parentElement.classList.toggle("away", dataset !== chosen);
        buttons[place].ariaPressed = dataset === chosen;
      });
      menu.selectedIndex = datasets.indexOf(chosen);
    };
    const pick = (dataset) => {
      show(dataset);
      // A notebook's frame has no address of its own to keep the choice in.
      if (location.protocol !== "about:") history.replaceState(null, "", `#${idOf(dataset)}`);
    };
    const buttons = datasets.map((dataset, place) => make("button", { type: "button", onclick: () => pick(dataset) }, names[place]));
    const onchange = () => pick(datasets[menu.selectedIndex]);
    const menu = make("select", { ariaLabel: "Dataset", onchange }, ...names.map((name) => new Option(name)));
    const choices = names.join("").length + 4 * names.length > 100 ? [menu] : buttons;
    datasets[0].before(make("div", { className: "tabs", role: "group", ariaLabel: "Datasets" }, ...choices));
    datasets.forEach((dataset) => dataset.addEventListener("beforematch", () => show(dataset)));
    show(datasets[0]);
    return show;
  }

  // A link, or a "reveal" event, opens whatever hides its target.
  function openLinkedParts(showDataset) {
    const reveal = (target) => {
      const dataset = target.closest("[data-dataset]");
      if (dataset) showDataset(dataset);
      const own = target.matches(".folded, .target") && target.querySelector(":scope > details");
      for (let panel = own || target.closest("details"); panel; panel = panel.parentElement.closest("details")) panel.open = true;
    };
    const follow = (hash) => {
      const target = document.getElementById(hash.slice(1));
      if (target) reveal(target);
      return target;
    };
    document.addEventListener("reveal", ({ target }) => reveal(target));
    document.addEventListener("click", (event) => {
      const link = event.target.closest('a[href^="#"]');
      const target = link && follow(link.getAttribute("href"));
      // In a notebook's frame, following the link would load the notebook's own address.
      if (target && location.protocol === "about:") {
        event.preventDefault();
        target.scrollIntoView();
      }
    });
    addEventListener("hashchange", () => follow(location.hash)?.scrollIntoView());
    follow(location.hash)?.scrollIntoView();
  }

  function followScrolling() {
    const targetOf = (link) => document.getElementById(link.hash.slice(1));
    const links = all('nav a[href^="#"]').filter(targetOf);
    const top = (link) => targetOf(link).getBoundingClientRect().top;
    const mark = () => {
      const shown = links.filter((link) => !targetOf(link).closest("[hidden]"));
      // The last sections are too short to reach the top, so there the one that was asked for counts.
      const isAtEnd = scrollY > 0 && scrollY + innerHeight >= root.scrollHeight - 2;
      const asked = shown.find((link) => isAtEnd && link.hash === location.hash && top(link) >= 0);
      const current = asked ?? shown.findLast((link) => top(link) < Math.min(140, scrollY + 60)) ?? links[0];
      if (!current || current.ariaCurrent) return;
      links.forEach((link) => (link.ariaCurrent = link === current ? "true" : null));
      const bar = document.querySelector("nav > ul");
      bar.scrollLeft = current.offsetLeft - bar.clientWidth / 3;
    };
    addEventListener("scroll", mark, { passive: true });
    addEventListener("hashchange", mark);
    mark();
  }

  // Many systems hide their scroll bars, so a table that is too wide says so.
  function hintAtHiddenColumns() {
    const mark = (box) => {
      box.classList.toggle("scrolls", box.scrollWidth > box.clientWidth + 1);
      box.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
    };
    const sizes = new ResizeObserver((changes) => changes.forEach(({ target }) => mark(target)));
    for (const box of all(".table > .scroll")) {
      box.after(make("div", { className: "note scroll-hint" }, "Scroll the table sideways to see more columns →"));
      box.addEventListener("scroll", () => mark(box), { passive: true });
      sizes.observe(box);
    }
  }

  function openPanelsForPrinting() {
    let closed = [];
    addEventListener("beforeprint", () => (closed = all("details:not([open])")).forEach((panel) => (panel.open = true)));
    addEventListener("afterprint", () => closed.forEach((panel) => (panel.open = false)));
  }

  addHighlighting();
  addThemes();
  openLinkedParts(addDatasetTabs());
  followScrolling();
  hintAtHiddenColumns();
  openPanelsForPrinting();
})();
