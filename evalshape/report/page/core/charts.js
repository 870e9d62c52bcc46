// Plotly, in the page's colours and with the page's own tooltip.

import { element } from "./elements.js";
import { column } from "./numbers.js";
import { namePoints } from "./points.js";

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Plotly reads some tags in labels. */
export const plainLabel = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function textWidth(text, fontSize) {
  const context = element("canvas").getContext("2d");
  context.font = `${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(context.measureText(text).width);
}

export function chartLibrary() {
  if (!window.Plotly?.react) {
    document.head.append(
      element("script", {}, document.getElementById("chart-library").textContent),
    );
  }
  return window.Plotly;
}

export const axis = (title, options = {}) => ({
  title: { text: plainLabel(title), standoff: 8, font: { size: 12 } },
  gridcolor: colour("grid"),
  linecolor: colour("line"),
  ticklabelstandoff: 3,
  zeroline: false,
  fixedrange: true,
  automargin: true,
  ...options,
});

export const shareAxis = (title, options = {}) => axis(title, { tickformat: ".1~%", ...options });

export const line = (name, x, y, kind, options = {}) => ({
  type: "scatter",
  mode: x.length > 1 ? "lines" : "markers",
  name,
  x,
  y,
  line: { color: colour(kind), width: 2.5, ...options },
  marker: { color: colour(kind), size: 8 },
});

/** A marker for each row, at its fields `x` and `y`. `hover` gets the row as `customdata`. */
export const dots = (rows, x, y, marker = {}) => ({
  type: "scatter",
  mode: "markers",
  x: column(rows, x),
  y: column(rows, y),
  customdata: rows,
  marker,
});

/**
 * A place for a chart. `draw(describe)` keeps `describe`, a function of the width that gives
 * {traces, layout} and what `namePoints` needs, and calls it again when the width or the colours change.
 */
export function chart(label, height = 290) {
  const node = element("div", {
    class: "chart",
    role: "img",
    "aria-label": label,
    style: `height: ${height}px`,
  });
  let [describe, shown, drawnWidth] = [];
  node.draw = (next) => {
    describe = next;
    node.paint();
    return node;
  };
  node.paint = () => {
    if (!node.isConnected || !describe) return;
    const isFirst = !shown;
    drawnWidth = node.clientWidth;
    shown = describe(drawnWidth);
    const layout = {
      width: drawnWidth,
      height,
      margin: { l: 8, r: 12, t: 8, b: 8 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: getComputedStyle(node).fontFamily, size: 12, color: colour("muted") },
      legend: {
        orientation: "h",
        x: 0,
        y: 1.02,
        yanchor: "bottom",
        itemclick: false,
        itemdoubleclick: false,
      },
      hovermode: false,
      dragmode: false,
      ...shown.layout,
    };
    chartLibrary().react(node, shown.traces, layout, { displayModeBar: false });
    if (isFirst && shown.hover) namePoints(node, () => shown);
  };
  node.fit = () => node.clientWidth !== drawnWidth && node.paint();
  return node;
}

export const errorBars = (below, above, kind) => ({
  type: "data",
  arrayminus: below,
  array: above,
  color: colour(kind),
  thickness: 1,
  width: 3,
});

export const dateAxis = (title, width, options = {}) =>
  axis(title, { type: "date", nticks: width < 450 ? 4 : 6, tickangle: 0, ...options });

export const allCharts = () => [...document.querySelectorAll(".chart")];
