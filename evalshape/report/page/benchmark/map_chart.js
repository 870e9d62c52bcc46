// Drawing a pool as models by questions.

import { axis, chart, colour, plainLabel, textWidth } from "../core/charts.js";
import { element } from "../core/elements.js";
import { clamp, isKnown } from "../core/numbers.js";
import { capitalised, count, shortened } from "../core/text.js";
import { explained } from "../core/tooltip.js";
import { describeCell, sharesIn } from "./grid.js";
import { viewportOver } from "./viewport.js";

export const MOST_NAMED_ROWS = 40;
export const MAP_MARGIN = { r: 18, t: 32, b: 44 };
const QUESTION_LABEL_WIDTH = 64;
const [FLOOR_CELL, CEILING_CELL] = [-1, 2];

export const mapHeight = (nModels) =>
  Math.round(
    MAP_MARGIN.t +
      MAP_MARGIN.b +
      (nModels > MOST_NAMED_ROWS ? 500 : nModels * clamp(400 / nModels, 12.5, 36)),
  );

function cellValues(grid) {
  const marks = grid.columns.map((shares) =>
    shares[0].region === shares.at(-1).region
      ? { floor: FLOOR_CELL, ceiling: CEILING_CELL }[shares[0].region]
      : undefined,
  );
  return grid.rows.map((_, row) =>
    marks.map((mark, column) => {
      const value = grid.value(row, column);
      return isKnown(value) ? (mark ?? value) : null;
    }),
  );
}

function cellsTrace(z, [dx, dy]) {
  const stops = [
    [0, "floor"],
    [1 / 3, "fail"],
    [2 / 3, "pass"],
    [1, "ceiling"],
  ];
  return {
    type: "heatmap",
    z,
    x0: dx / 2,
    dx,
    y0: dy / 2,
    dy,
    zmin: FLOOR_CELL,
    zmax: CEILING_CELL,
    colorscale: stops.map(([at, name]) => [at, colour(name)]),
    showscale: false,
  };
}

/** Bands and labels above the ceiling's and the floor's columns. */
function regionMarks({ geometry, shares }, [from, to]) {
  if (!isKnown(geometry.floor_share)) return {};
  const floorEnd = shares.length - geometry.n_thin;
  const spans = [
    ["ceiling", 0, geometry.n_ceiling],
    ["floor", floorEnd - geometry.n_floor, floorEnd],
    ["thin", floorEnd, shares.length],
  ];
  const isInView = ([, x0, x1]) => x0 <= Math.round(to) && x1 >= from;
  const label = (region, x, xanchor) => ({
    text: `<b>${capitalised(region)}: ${count(geometry[`n_${region}`])}</b>`,
    font: { color: colour(`${region}-text`), size: 13 },
    showarrow: false,
    xref: "paper",
    x,
    xanchor,
    yref: "paper",
    y: 1,
    yanchor: "bottom",
    yshift: 9,
  });
  return {
    shapes: spans
      .map(([region, ...ends]) => [region, ...ends.map((end) => clamp(end, from, to))])
      .filter(([, x0, x1]) => x1 > x0)
      .map(([region, x0, x1]) => ({
        type: "rect",
        x0,
        x1,
        yref: "paper",
        ysizemode: "pixel",
        yanchor: 1,
        y0: 3,
        y1: 8,
        fillcolor: colour(region),
        line: { width: 0 },
      })),
    annotations: [
      isInView(spans[0]) && label("ceiling", 0, "left"),
      isInView(spans[1]) && label("floor", clamp((floorEnd - from) / (to - from), 0.8, 1), "right"),
    ].filter(Boolean),
  };
}

/** Adds a line above the partial models, whose sorting starts afresh. */
function withPartialMark({ models }, [from, to], { shapes = [], annotations = [] }, isLabelled) {
  const y = models.findIndex((model) => !isKnown(model.rank));
  if (y <= from || y >= to) return { shapes, annotations };
  const across = { xref: "paper", x0: 0, x1: 1, y0: y, y1: y };
  const rule = { type: "line", ...across, line: { color: colour("text"), width: 1.5 } };
  const label = {
    text: "Below: partial models, not ranked",
    font: { color: colour("text"), size: 11 },
    bgcolor: colour("card"),
    showarrow: false,
    xref: "paper",
    x: 1,
    xanchor: "right",
    y,
    yanchor: "bottom",
  };
  return {
    shapes: [...shapes, rule],
    annotations: isLabelled ? [...annotations, label] : annotations,
  };
}

/** The places, from 0, whose middles are in view. */
function placesWithin([from, to]) {
  const first = Math.ceil(from - 0.5);
  return Array.from({ length: Math.floor(to - 0.5) - first + 1 }, (_, at) => first + at);
}

/** Ticks at round places, counted from 1. */
function countingTicks(places, most) {
  const step = places.length / most;
  const round = 10 ** Math.max(0, Math.floor(Math.log10(step)));
  const every = round * [1, 2, 5, 10].find((factor) => factor * round >= step);
  const shown = places.filter((place) => place === 0 || (place + 1) % every === 0);
  return {
    tickvals: shown.map((place) => place + 0.5),
    ticktext: shown.map((place) => count(place + 1)),
  };
}

const namingTicks = (places, names) => ({
  tickvals: places.map((place) => place + 0.5),
  ticktext: names.map(plainLabel),
  tickfont: { size: 11 },
});

const PLAIN_AXIS = { showgrid: false, automargin: false, tickangle: 0, ticks: "" };

/** The left margin and the axis. Rows are named when there is room. */
export function modelAxis(models, range, width, mostNames) {
  const places = placesWithin(range);
  const options = { ...PLAIN_AXIS, range: range.toReversed() };
  if (places.length > mostNames) {
    const ticks = countingTicks(places, mostNames ? 7 : 4);
    return [models.length < 1000 ? 58 : 70, axis("Models, best first", { ...options, ...ticks })];
  }
  const names = places.map((place) => shortened(models[place].name, width < 600 ? 15 : 34));
  return [
    14 + Math.max(...names.map((name) => textWidth(name, 11))),
    axis("", { ...options, ...namingTicks(places, names) }),
  ];
}

function questionAxis(benchmark, { shares }, range, width) {
  const places = placesWithin(range);
  const room = width / QUESTION_LABEL_WIDTH;
  const nameOf = (place) =>
    shortened(
      benchmark.questions[shares[place].question].name,
      Math.floor(width / places.length / 7),
    );
  const ticks =
    places.length > room
      ? countingTicks(places, Math.min(10, room))
      : namingTicks(places, places.map(nameOf));
  return axis("Questions, easiest first", { ...PLAIN_AXIS, range, ...ticks });
}

/** The chart in a frame whose hatching shows through where results are missing. */
export function mapFrame(benchmark, grid, height, { isCompact = false } = {}) {
  const { pool, rows, columns } = grid;
  const plot = chart("Outcome map: a row a model, a column a question", height);
  const viewport = viewportOver(columns.length, rows.length);
  const area = explained(element("div", { class: "map-area missing" }), (event) =>
    event.buttons ? null : describeCell(benchmark, grid, viewport.cellAt(sharesIn(area, event))),
  );
  const z = cellValues(grid);
  const cellSize = [pool.shares.length / columns.length, pool.models.length / rows.length];
  plot.draw((width) => {
    const [across, down] = viewport.spans.map((ends, side) =>
      ends.map((end) => end * cellSize[side]),
    );
    const [left, yaxis] = modelAxis(pool.models, down, width, isCompact ? 0 : MOST_NAMED_ROWS);
    const margin = { ...MAP_MARGIN, l: left };
    area.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
    return {
      traces: [cellsTrace(z, cellSize)],
      layout: {
        margin,
        xaxis: questionAxis(benchmark, pool, across, width - left - margin.r),
        yaxis,
        ...withPartialMark(pool, down, regionMarks(pool, across), !isCompact),
      },
    };
  });
  return Object.assign(element("div", { class: "map" }, area, plot), { plot, area, viewport });
}
