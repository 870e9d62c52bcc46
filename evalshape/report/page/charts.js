// Plotly, in the page's colours and with the page's own tooltip.

const tooltip = document.getElementById("tooltip");

const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Plotly reads some tags in labels. */
const plainLabel = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function textWidth(text, fontSize) {
  const context = element("canvas").getContext("2d");
  context.font = `${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(context.measureText(text).width);
}

function chartLibrary() {
  if (!window.Plotly?.react) {
    document.head.append(
      element("script", {}, document.getElementById("chart-library").textContent),
    );
  }
  return window.Plotly;
}

const axis = (title, options = {}) => ({
  title: { text: plainLabel(title), standoff: 8, font: { size: 12 } },
  gridcolor: colour("grid"),
  linecolor: colour("line"),
  ticklabelstandoff: 3,
  zeroline: false,
  fixedrange: true,
  automargin: true,
  ...options,
});

const shareAxis = (title, options = {}) => axis(title, { tickformat: ".1~%", ...options });

const line = (name, x, y, kind, options = {}) => ({
  type: "scatter",
  mode: x.length > 1 ? "lines" : "markers",
  name,
  x,
  y,
  line: { color: colour(kind), width: 2.5, ...options },
  marker: { color: colour(kind), size: 8 },
});

function showTooltip(lines, { clientX, clientY }) {
  fill(
    tooltip,
    element("strong", {}, lines[0]),
    lines.slice(1).map((text) => element("div", {}, text)),
  );
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  const below = clientY + 16 + height < innerHeight;
  tooltip.style.left = `${Math.max(4, Math.min(clientX + 14, innerWidth - width - 20))}px`;
  tooltip.style.top = `${below ? clientY + 16 : clientY - height - 12}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}

/**
 * A place for a chart. `draw(describe)` keeps `describe`, a function of the width that gives
 * {traces, layout, hover, click}, and calls it again when the width or the colours change.
 */
function chart(label, height) {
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
      hovermode: "closest",
      dragmode: false,
      ...shown.layout,
    };
    const traces = shown.traces.map((trace) => ({ hoverinfo: "none", ...trace }));
    chartLibrary().react(node, traces, layout, {
      displayModeBar: false,
      showTips: false,
      doubleClick: "reset",
    });
    if (isFirst) {
      node.on("plotly_hover", ({ points, event }) => showTooltip(shown.hover(points[0]), event));
      node.on("plotly_unhover", hideTooltip);
      node.on("plotly_click", ({ points }) => shown.click?.(points[0]));
    }
  };
  node.fit = () => node.clientWidth !== drawnWidth && node.paint();
  return node;
}

const allCharts = () => [...document.querySelectorAll(".chart")];
