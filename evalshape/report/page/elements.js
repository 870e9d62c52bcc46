// Building blocks. Strings only ever become text nodes, so users' names are never markup.

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isKnown(value) && value !== false)
      node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (isKnown(child) && child !== false && child !== "") node.append(child);
  }
  return node;
}

const span = (kind, ...children) => element("span", { class: kind }, children);

const note = (...children) => element("p", { class: "note" }, children);

const code = (text) => element("code", {}, text);

/** Messages mark commands with backticks. */
const withCode = (message) =>
  message.split(/`([^`]+)`/).map((part, at) => (at % 2 ? code(part) : part));

/** A long name that wraps after its separators, not in mid-word. */
const wrapping = (name) =>
  span(
    "",
    name.split(/(?<=[_/])/).map((part) => [part, element("wbr")]),
  );

const linkTo = (name, tab) => `#${encodeURIComponent(name)}${tab ? `/${tab}` : ""}`;

const simulatedBadge = (row) => row.is_simulated && span("badge", "simulated");

const legend = (...entries) =>
  element(
    "ul",
    { class: "legend" },
    entries
      .filter(Boolean)
      .map(([kind, label]) => element("li", {}, span(`swatch ${kind}`), label)),
  );

const sqlDisclosure = (sql) =>
  element(
    "details",
    { class: "sql" },
    element("summary", {}, "SQL"),
    element("pre", { tabindex: 0 }, `${sql};`),
  );

/** A titled part with its one-sentence reading and the SQL behind it. `say` sets those two. */
function figure(id, title, ...content) {
  const reading = element("p", { class: "reading", "aria-live": "polite" });
  const source = sqlDisclosure("");
  const node = element(
    "section",
    { id, class: "card" },
    element("h2", {}, title),
    reading,
    content,
    source,
  );
  node.say = (sentence, sql) => {
    fill(reading, sentence);
    fill(source.lastChild, `${sql};`);
    return node;
  };
  return node;
}

/** A part that has no data, and what to supply. */
const emptyFigure = (id, title, message) =>
  element(
    "section",
    { id, class: "card" },
    element("h2", {}, title),
    element("p", { class: "empty" }, withCode(message)),
  );

const controls = (...children) => element("div", { class: "controls" }, children);

const labelled = (label, control) => element("label", { class: "field" }, span("", label), control);

/** `options` are [value, label] pairs. */
function selector(id, label, options, chosen, onChange) {
  const select = element(
    "select",
    { id, onchange: () => onChange(options[select.selectedIndex][0]) },
    options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)),
  );
  return labelled(label, select);
}

const searchBox = (id, label, onSearch) =>
  labelled(
    label,
    element("input", {
      id,
      type: "search",
      oninput: ({ target }) => {
        const wanted = target.value.trim().toLowerCase();
        onSearch((text) => text.toLowerCase().includes(wanted));
      },
    }),
  );

/** Lists `rows` in `body` a few at first, and more on request. `show` sets the rows. */
function pager(body, render, pageSize) {
  let rows = [];
  let nShown = pageSize;
  const status = span("note");
  const more = element("button", { type: "button" }, "Show more");
  const node = element("div", { class: "pager" }, status, more);
  node.refresh = () => {
    fill(body, rows.slice(0, nShown).map(render));
    more.hidden = rows.length <= nShown;
    node.hidden = rows.length > 0 && rows.length <= pageSize;
    const shown = `${count(Math.min(nShown, rows.length))} of ${count(rows.length)}`;
    fill(status, rows.length ? shown : "Nothing matches.");
  };
  node.show = (next) => {
    [rows, nShown] = [next, pageSize];
    node.refresh();
    return node;
  };
  more.addEventListener("click", () => {
    nShown *= 4;
    node.refresh();
    if (more.hidden) {
      status.tabIndex = -1;
      status.focus({ preventScroll: true });
    }
  });
  return node;
}

function pagedList(rows, render, pageSize) {
  const list = element("ul", { class: "rows" });
  return [list, pager(list, (row) => element("li", {}, render(row)), pageSize).show(rows)];
}

/** `columns` are {label, cell, kind}; `kind` is a class for the column's cells. */
function pagedTable(id, columns, pageSize) {
  const body = element("tbody");
  const render = (row) =>
    element(
      "tr",
      {},
      columns.map(({ cell, kind, label }) =>
        element("td", { class: kind, "data-label": label }, cell(row)),
      ),
    );
  const headings = columns.map(({ label, heading, kind }) =>
    element("th", { scope: "col", class: kind }, heading ?? label),
  );
  const pages = pager(body, render, pageSize);
  const table = element("table", { id }, element("thead", {}, element("tr", {}, headings)), body);
  return Object.assign(element("div", {}, table, pages), { show: pages.show, headings });
}

/** An interval and a point on a line from 0 to 1. */
function track(low, high, point, { kind = "" } = {}) {
  const place = (share) => `${100 * Math.max(0, Math.min(1, share))}%`;
  return element(
    "span",
    { class: `track ${kind}`, "aria-hidden": "true" },
    isKnown(low) &&
      element("i", { class: "interval", style: `left: ${place(low)}; right: ${place(1 - high)}` }),
    isKnown(point) && element("i", { class: "point", style: `left: ${place(point)}` }),
  );
}

const trackScale = (...labels) =>
  span(
    "track-scale",
    labels.map((label) => span("", label)),
  );

const cards = (...figures) => element("div", { class: "cards" }, figures);
