// The outcome map's tab.

/** Arrow keys walk the cells, and `readout` names the one under the cursor. */
function walkByKeyboard(frame, grid, readout, describe) {
  const [nRows, nColumns] = [grid.rows.length, grid.columns.length];
  const moves = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    Home: [0, -nColumns],
    End: [0, nColumns],
  };
  let [row, column] = [0, 0];
  function show() {
    frame.cursor.hidden = false;
    frame.cursor.style.top = `${(100 * (row + 0.5)) / nRows}%`;
    frame.cursor.style.left = `${(100 * (column + 0.5)) / nColumns}%`;
    fill(readout, describe(row, column).join(" · "));
  }
  frame.tabIndex = 0;
  frame.setAttribute("role", "application");
  frame.setAttribute("aria-label", "Outcome map. Arrow keys move from cell to cell.");
  frame.addEventListener("blur", () => (frame.cursor.hidden = true));
  frame.addEventListener("pointerdown", () => (frame.cursor.hidden = true));
  frame.addEventListener("keydown", (event) => {
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (frame.cursor.hidden) frame.plot.paint(); // undoes any zoom
    const [down, right] = moves[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
    row = Math.max(0, Math.min(nRows - 1, row + down));
    column = Math.max(0, Math.min(nColumns - 1, column + right));
    show();
  });
}

function mapReading({ geometry }) {
  const {
    n_models: nModels,
    n_questions: n,
    n_floor: nFloor,
    n_ceiling: nCeiling,
    n_thin: nThin,
  } = geometry;
  if (nThin === n)
    return `With ${plural(nModels, "model")} there is no floor or ceiling yet: each question needs three models' results.`;
  const thin = nThin ? ` and ${count(nThin)} with too few results to judge` : "";
  return (
    `Of ${plural(n, "question")}, no model solves ${count(nFloor)} (${percent(geometry.floor_share)})` +
    ` and every model solves ${count(nCeiling)} (${percent(geometry.ceiling_share)}), which leaves` +
    ` ${count(n - nFloor - nCeiling - nThin)} to tell the ${count(nModels)} models apart${thin}.`
  );
}

function averagesReading({ models }) {
  const scores = models.map((model) => model.score).sort((a, b) => a - b);
  const range =
    scores[0] === scores.at(-1)
      ? `only ${percent(scores[0])}`
      : `scores from ${percent(scores[0])} to ${percent(scores.at(-1))}`;
  return `The bare leaderboard shows ${range}, and nothing of which questions are failed.`;
}

const binningNote = ({ isBinned, rows, columns, pool }) =>
  isBinned &&
  note(
    `Binned: ${plural(pool.models.length, "model")} are drawn in ${plural(rows.length, "row")} and ${plural(pool.shares.length, "question")}` +
      ` in ${plural(columns.length, "column")}. A cell is the mean of its known results.`,
  );

function outcomesSql(benchmark, pool, isAverages) {
  const equal = { pool: pool.name };
  if (isAverages)
    return querySql(
      benchmark,
      "model, score",
      "scores JOIN pool_members USING (benchmark, model)",
      equal,
      "score DESC",
    );
  const tables =
    "outcomes\nJOIN pool_members USING (benchmark, model)\nJOIN pass_shares USING (benchmark, pool, question)";
  return querySql(
    benchmark,
    "model, question, score, pass_share, region",
    tables,
    equal,
    "pass_share DESC, question, model",
  );
}

const cellLegend = ({ pool: { geometry }, isBinned }) =>
  legend(
    ["ceiling", "Ceiling: all pass"],
    ["pass", "Passed"],
    ["part", isBinned ? "Mixed" : "Partial credit"],
    ["fail", "Failed"],
    ["floor", "Floor: all fail"],
    ["missing", "Missing"],
    geometry.n_thin > 0 && ["thin band", "Thin: under 3 results"],
  );

function mapTab(benchmark, rebuild) {
  if (!benchmark.outcomes) return emptyFigure("outcome-map", "Outcome map", NEEDS_OUTCOMES);
  const { choices } = benchmark;
  const pool = chosenPool(benchmark);
  const grid = gridOf(benchmark, pool);
  const isAverages = () => Boolean(choices.isAverages);
  const nModels = pool.models.length;
  const height =
    76 + (nModels > MOST_NAMED_ROWS ? 420 : nModels * Math.max(12.5, Math.min(36, 400 / nModels)));
  const frame = mapFrame(benchmark, grid, Math.round(height), { isAverages });
  const readout = element("p", { id: "readout", class: "note", "aria-live": "polite" });
  walkByKeyboard(frame, grid, readout, (row, column) =>
    isAverages() ? describeRow(grid.rows[row]) : describeCell(benchmark, grid, row, column),
  );
  const toggle = element("input", {
    id: "averages",
    type: "checkbox",
    role: "switch",
    checked: isAverages(),
  });
  const key = element("div", { class: "key" });
  const bar = controls(
    poolSelector(benchmark, rebuild),
    element("label", { class: "field" }, toggle, "Averages only"),
    key,
  );
  const card = figure("outcome-map", "Outcome map", bar, frame, binningNote(grid), readout);
  function update() {
    const hasPartial = pool.models.some((model) => !isKnown(model.rank));
    fill(
      key,
      isAverages()
        ? legend(["pass", "Average score"], hasPartial && ["thin", "Partial model"])
        : cellLegend(grid),
    );
    fill(
      readout,
      "Hover, tap or use the arrow keys to name a cell. With a mouse, drag to zoom and double-click to go back.",
    );
    card.say(
      isAverages() ? averagesReading(pool) : mapReading(pool),
      outcomesSql(benchmark, pool, isAverages()),
    );
    frame.plot.paint();
  }
  toggle.addEventListener("change", () => {
    choices.isAverages = toggle.checked;
    update();
  });
  update();
  return card;
}
