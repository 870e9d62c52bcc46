// Drawing a pool as models by questions.

const MOST_NAMED_ROWS = 40;
const [FLOOR_CELL, CEILING_CELL] = [-1, 2];

/** A pool as rows and columns, each of them one thing or, in a large pool, a bin of things. */
function gridOf(benchmark, pool) {
  const binned = benchmark.outcomes.binned.get(pool.name);
  const nRows = binned?.nRows ?? pool.models.length;
  const nColumns = binned?.nColumns ?? pool.shares.length;
  const bins = (things, n) =>
    Array.from({ length: n }, (_, at) =>
      things.slice(...[at, at + 1].map((i) => Math.floor((i * things.length) / n))),
    );
  const [rows, columns] = [bins(pool.models, nRows), bins(pool.shares, nColumns)];
  function value(row, column) {
    if (!binned)
      return benchmark.outcomes.score(rows[row][0].position, columns[column][0].question);
    const mean = binned.means[row * nColumns + column];
    return mean > FULL_BIN ? NaN : mean / FULL_BIN;
  }
  return { pool, isBinned: Boolean(binned), rows, columns, value };
}

const meanScore = (models) => sum(models.map((model) => model.score)) / models.length;

const rankText = (model) =>
  isKnown(model.rank) ? `rank ${count(model.rank)}` : "partial, not ranked";

function describeRow(models) {
  const [first, last] = [models[0], models.at(-1)];
  return first === last
    ? [first.name, `Average ${percent(first.score)}, ${rankText(first)}`]
    : [
        `${plural(models.length, "model")}, from ${first.name} to ${last.name}`,
        `Average ${percent(meanScore(models))}`,
      ];
}

function describeCell(benchmark, grid, row, column) {
  const [shares, value] = [grid.columns[column], grid.value(row, column)];
  const [first, last] = [shares[0], shares.at(-1)];
  const [who, average] = describeRow(grid.rows[row]);
  const what =
    first === last
      ? `Question ${benchmark.questions[first.question].name}: ${first.region}, pass share ${percent(first.pass_share)}`
      : `${plural(shares.length, "question")}, pass shares from ${percent(first.pass_share)} to ${percent(last.pass_share)}`;
  let outcome = value === 1 ? "Passed" : value === 0 ? "Failed" : `Scored ${percent(value)}`;
  if (grid.isBinned) outcome = `Mean of the known results: about ${Math.round(100 * value)}%`;
  return [who, what, isKnown(value) ? outcome : "Missing: no result", average];
}

function cellsTrace(grid) {
  const marks = grid.columns.map((shares) =>
    shares[0].region === shares.at(-1).region
      ? { floor: FLOOR_CELL, ceiling: CEILING_CELL }[shares[0].region]
      : undefined,
  );
  const z = grid.rows.map((_, row) =>
    marks.map((mark, column) => {
      const value = grid.value(row, column);
      return isKnown(value) ? (mark ?? value) : null;
    }),
  );
  const [dx, dy] = [grid.pool.shares.length / marks.length, grid.pool.models.length / z.length];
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

function averagesTrace({ rows, pool }) {
  const dy = pool.models.length / rows.length;
  return {
    type: "bar",
    orientation: "h",
    x: rows.map(meanScore),
    y: rows.map((_, row) => (row + 0.5) * dy),
    width: dy * (rows.length > MOST_NAMED_ROWS ? 1 : 0.8),
    marker: {
      color: rows.map(([model]) => colour(isKnown(model.rank) ? "pass" : "thin")),
      line: { width: 0 },
    },
  };
}

/** Bands and labels above the ceiling's and the floor's columns. */
function regionMarks({ geometry, shares }) {
  if (!isKnown(geometry.floor_share)) return {};
  const floorEnd = shares.length - geometry.n_thin;
  const spans = [
    ["ceiling", 0, geometry.n_ceiling],
    ["floor", floorEnd - geometry.n_floor, floorEnd],
    ["thin", floorEnd, shares.length],
  ];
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
      label("ceiling", 0, "left"),
      label("floor", Math.max(0.7, floorEnd / shares.length), "right"),
    ],
  };
}

/** Adds a line above the partial models, whose sorting starts afresh. */
function withPartialMark({ models }, { shapes = [], annotations = [] }, isLabelled) {
  const y = models.findIndex((model) => !isKnown(model.rank));
  if (y <= 0) return { shapes, annotations };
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

function modelAxis({ pool: { models } }, width, canName) {
  const options = { range: [models.length, 0], showgrid: false, automargin: false };
  if (!canName || models.length > MOST_NAMED_ROWS) {
    const step = models.length / (canName ? 7 : 4);
    const round = 10 ** Math.max(0, Math.floor(Math.log10(step)));
    const every = round * [1, 2, 5, 10].find((factor) => factor * round >= step);
    const places = models
      .map((_, at) => at + 1)
      .filter((place) => place === 1 || place % every === 0);
    const ticks = { tickvals: places.map((place) => place - 0.5), ticktext: places.map(count) };
    return [models.length < 1000 ? 58 : 70, axis("Models, best first", { ...options, ...ticks })];
  }
  const names = models.map((model) => shortened(model.name, width < 600 ? 15 : 34));
  const ticks = {
    tickvals: names.map((_, at) => at + 0.5),
    ticktext: names.map(plainLabel),
    tickfont: { size: 11 },
  };
  return [
    14 + Math.max(...names.map((name) => textWidth(name, 11))),
    axis("", { ...options, ...ticks }),
  ];
}

/** The chart in a frame whose hatching shows through where results are missing. */
function mapFrame(benchmark, grid, height, { isAverages = () => false, isCompact = false } = {}) {
  const plot = chart("Outcome map: a row a model, a column a question", height);
  const cursor = element("i", { class: "cursor", hidden: true });
  const area = element("div", { class: "map-area" }, cursor);
  const frame = element("div", { class: "map" }, area, plot);
  plot.draw((width) => {
    const [left, yaxis] = modelAxis(grid, width, !isCompact);
    const margin = { l: left, r: 18, t: 32, b: 44 };
    area.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
    area.classList.toggle("missing", !isAverages());
    if (isAverages()) {
      const xaxis = shareAxis("Average score", { range: [0, 1], automargin: false });
      const hover = (point) => describeRow(grid.rows[point.pointIndex]);
      return {
        traces: [averagesTrace(grid)],
        layout: { margin, xaxis, yaxis, ...withPartialMark(grid.pool, {}, true) },
        hover,
      };
    }
    const fixedrange = isCompact || !matchMedia("(pointer: fine)").matches;
    const n = grid.pool.shares.length;
    const xaxis = axis("Questions, easiest first", {
      range: [0, n],
      showgrid: false,
      automargin: false,
      tickformat: ",d",
      dtick: n < 12 ? 1 : null,
    });
    return {
      traces: [cellsTrace(grid)],
      layout: {
        margin,
        xaxis: { ...xaxis, fixedrange },
        yaxis: { ...yaxis, fixedrange },
        dragmode: fixedrange ? false : "zoom",
        ...withPartialMark(grid.pool, regionMarks(grid.pool), !isCompact),
      },
      hover: (point) => describeCell(benchmark, grid, ...point.pointIndex),
    };
  });
  return Object.assign(frame, { plot, cursor });
}
