// Values under the pointer, and the threshold slider. The tables hold the same numbers.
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
  const draw = (tag, attributes, element = document.createElementNS("http://www.w3.org/2000/svg", tag)) => {
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  };
  // How near a mark the pointer must be, in pixels.
  const REACH = 24;

  // The value at a share of an axis's length, with no more digits than the drawing can tell apart.
  function readAxis({ title, range: [low, high], percent, ticks }, share, length) {
    const [value, step] = [low + share * (high - low), (high - low) / length];
    const scale = percent ? 100 : 1;
    const decimals = Math.min(12, Math.max(0, Math.floor(-Math.log10(step * scale))));
    const number = (value * scale).toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
    const text = ticks ? ticks.find(([at]) => Math.abs(at - value) <= step)?.[1] : number.replace("-", "−") + (percent ? "%" : "");
    return text ? (title ? `${title}: ${text}` : text) : "";
  }

  function readPoint({ box: [left, top, right, bottom], x: across, y: up }, { x, y }) {
    return [readAxis(up, (bottom - y) / (bottom - top), bottom - top), readAxis(across, (x - left) / (right - left), right - left)];
  }

  // A value beyond the axis is drawn on its edge, where only 0 and 1 are sure to be what they seem.
  function mayBeCutOff({ box: [, top, , bottom], y: { range: [low, high] } }, { y }) {
    return (y === bottom && low !== 0) || (y === top && high !== 1);
  }

  function nameOf(group) {
    const row = group.closest("[data-dataset]")?.querySelector(`.leaderboard tr[data-model="${group.dataset.model}"] th a`);
    return group.dataset.name ?? row?.textContent ?? "";
  }

  // Each place in a chart that has something to say. A mark belongs to the latest frame that holds all of it.
  function placesIn(chart) {
    const [frames, places] = [[], []];
    for (const element of all("[data-frame], [data-tip], :is(.series, [data-name]) :is(polyline, circle)", chart)) {
      if (element.dataset.frame) {
        frames.push(JSON.parse(element.dataset.frame));
      } else if (element.dataset.tip) {
        const box = (element.querySelector("circle") ?? element).getBBox();
        places.push({ element, x: box.x + box.width / 2, y: box.y + box.height / 2, text: () => element.dataset.tip });
      } else if (!element.closest("[data-tip]")) {
        const points = element.points ? [...element.points] : [{ x: element.cx.baseVal.value, y: element.cy.baseVal.value }];
        const holdsIt = ({ box: [left, top, right, bottom], inset }) =>
          (element.points || !inset) && points.every(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom);
        const frame = frames.findLast(holdsIt);
        const group = element.closest(".series, [data-name]");
        const text = (point) => [nameOf(group), ...readPoint(frame, point)].filter(Boolean).join("\n");
        const readable = frame ? points.filter((point) => !mayBeCutOff(frame, point)) : [];
        places.push(...readable.map((point) => ({ element, x: point.x, y: point.y, text: () => text(point) })));
      }
    }
    return places;
  }

  function addValuesOnHover() {
    const tip = make("div", { className: "tip", hidden: true, ariaHidden: true });
    const ring = draw("circle", { class: "pointed", r: 65 });
    const known = new Map();
    const hide = () => {
      tip.hidden = true;
      ring.remove();
    };
    const point = (event) => {
      const chart = event.target.closest("figure svg");
      if (!chart) return hide();
      if (!known.has(chart)) known.set(chart, placesIn(chart));
      const toScreen = chart.getScreenCTM();
      const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
      let [nearest, least] = [null, REACH / toScreen.a];
      for (const place of known.get(chart)) {
        const distance = Math.hypot(place.x - pointer.x, place.y - pointer.y);
        if (distance <= least && !place.element.closest(".dimmed")) [nearest, least] = [place, distance];
      }
      if (!nearest) return hide();
      chart.append(draw("circle", { cx: nearest.x, cy: nearest.y }, ring));
      Object.assign(tip, { textContent: nearest.text(), hidden: false });
      const { x, y } = new DOMPoint(nearest.x, nearest.y).matrixTransform(toScreen);
      const { width, height } = tip.getBoundingClientRect();
      tip.style.left = `${Math.max(4, Math.min(x - width / 2, document.documentElement.clientWidth - width - 4))}px`;
      tip.style.top = `${y - height - 14 < 0 ? y + 14 : y - height - 14}px`;
    };
    document.querySelector("main").append(tip);
    document.addEventListener("pointermove", point);
    document.addEventListener("pointerdown", point);
    document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
    addEventListener("scroll", hide, { passive: true, capture: true });
  }

  // A line on the model's own chart of thresholds, if it has one.
  function markThreshold(section, model, threshold) {
    all(".slid", section).forEach((line) => line.remove());
    for (const frame of all(`figure[data-model="${model}"] [data-frame]`, section)) {
      const { box: [left, top, right, bottom], x: { range: [low, high] } } = JSON.parse(frame.dataset.frame);
      const x = left + Math.min(1, Math.max(0, (threshold - low) / (high - low))) * (right - left);
      frame.ownerSVGElement.append(draw("line", { class: "slid", x1: x, x2: x, y1: top, y2: bottom }));
    }
  }

  function addSlider(slider) {
    const spelledOut = { TP: "True positives", FP: "False positives", FN: "False negatives", TN: "True negatives" };
    const titles = slider.dataset.columns.split("|").slice(1).map((title) => spelledOut[title] ?? title);
    const models = all("data", slider);
    const menu = make("select", { ariaLabel: "Model" }, ...models.map((model) => new Option(model.dataset.name, model.value)));
    const range = make("input", { type: "range", min: 0, ariaLabel: "Threshold" });
    // The range speaks the same values, so this need not announce itself.
    const output = make("output", { ariaLive: "off" });
    const values = titles.map(() => make("dd"));
    let stops;
    const read = () => {
      const [threshold, ...rest] = stops[range.value];
      output.replaceChildren("Threshold ", make("b", {}, threshold), make("small", {}, rest.at(-1)));
      values.forEach((value, place) => (value.textContent = rest[place]));
      range.ariaValueText = `${threshold}: ${titles.map((title, place) => `${title} ${rest[place]}`).join(", ")}`;
      markThreshold(slider.closest("section"), menu.value, Number(threshold));
    };
    const load = () => {
      const model = models[menu.selectedIndex].dataset;
      stops = model.stops.split(";").map((stop) => stop.split("|"));
      Object.assign(range, { max: stops.length - 1, value: model.start });
      read();
    };
    menu.onchange = load;
    range.oninput = read;
    slider.closest("[data-dataset]")?.addEventListener("highlight", ({ detail }) => {
      if (!models.some((model) => model.value === detail)) return;
      menu.value = detail;
      load();
    });
    const readings = titles.map((title, place) => make("div", {}, make("dt", {}, title), values[place]));
    slider.append(make("div", {}, ...(models.length > 1 ? [menu] : []), range, output), make("dl", {}, ...readings));
    slider.hidden = false;
    load();
  }

  // On a phone a chart may scroll sideways, which a keyboard must be able to do too.
  function letChartsScroll() {
    const sizes = new ResizeObserver((changes) => {
      for (const { target } of changes) {
        if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
        else target.removeAttribute("tabindex");
      }
    });
    all("figure").forEach((figure) => sizes.observe(figure));
  }

  addValuesOnHover();
  all(".slider").forEach(addSlider);
  letChartsScroll();
})();
