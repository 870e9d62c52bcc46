// The outcome map's tab.

import { choose, chosen } from "../core/address.js";
import { chosenPool } from "../core/data.js";
import { controls, element, figure, legend, note } from "../core/elements.js";
import { count, percent, plural, querySql } from "../core/text.js";
import { averagesFigure } from "./averages.js";
import { gridOf } from "./grid.js";
import { mapFrame, mapHeight } from "./map_chart.js";
import { explorable } from "./map_input.js";
import { othersText, poolSelector, solvedText } from "./pools.js";

function mapReading(benchmark, pool) {
  const { geometry } = pool;
  const { n_models: nModels, n_questions: n, n_thin: nThin } = geometry;
  if (nThin === n)
    return `With ${plural(nModels, "model")} there is no floor or ceiling yet: each question needs three models' results.`;
  const solved = (region) =>
    `${count(geometry[`n_${region}`])} (${percent(geometry[`${region}_share`])}) ${solvedText(benchmark, pool, region)}`;
  const nTelling = n - geometry.n_floor - geometry.n_ceiling - nThin;
  const thin = nThin ? `, and ${count(nThin)} with too few results to judge` : "";
  return (
    `Of ${plural(n, "question")}, ${solved("floor")} and ${solved("ceiling")}.` +
    ` That leaves ${count(nTelling)} to tell the ${count(nModels)} models apart${thin}.` +
    othersText(benchmark, pool, "floor")
  );
}

export const binningNote = ({ isBinned, rows, columns, pool }) =>
  isBinned &&
  note(
    `Binned: ${plural(pool.models.length, "model")} are drawn in ${plural(rows.length, "row")} and ${plural(pool.shares.length, "question")}` +
      ` in ${plural(columns.length, "column")}. A cell is the mean of its known results.`,
  );

export function outcomesSql(benchmark, pool) {
  const tables =
    "outcomes\nJOIN pool_members USING (benchmark, model)\nJOIN pass_shares USING (benchmark, pool, question)";
  return querySql(
    benchmark,
    "model, question, score, pass_share, region",
    tables,
    { pool: pool.name },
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

export function mapTab(benchmark, rebuild) {
  const pool = chosenPool(benchmark);
  const isAverages = chosen("show") === "averages";
  const onchange = () => {
    choose({ show: isAverages ? null : "averages" });
    rebuild();
  };
  const toggle = element("input", {
    id: "averages",
    type: "checkbox",
    role: "switch",
    checked: isAverages,
    onchange,
  });
  const bar = controls(
    poolSelector(benchmark, rebuild),
    element("label", { class: "field" }, toggle, "Averages only"),
  );
  if (isAverages) return averagesFigure(benchmark, pool, bar);
  const grid = gridOf(benchmark, pool);
  const frame = mapFrame(benchmark, grid, mapHeight(pool.models.length));
  const [zoom, readout] = explorable(benchmark, frame, grid);
  bar.append(zoom);
  return figure(
    "outcome-map",
    "Outcome map",
    bar,
    cellLegend(grid),
    frame,
    readout,
    binningNote(grid),
  ).say(mapReading(benchmark, pool), outcomesSql(benchmark, pool));
}
