// How the floor and the ceiling shrink as models are added.

import { axis, chart, line, shareAxis } from "../core/charts.js";
import { figure, legend, note } from "../core/elements.js";
import { column } from "../core/numbers.js";
import { count, percent, plural, querySql } from "../core/text.js";

export const regionLines = (x, rows, options) => [
  line("Floor", x, column(rows, "floor_share"), "floor", options),
  line("Ceiling", x, column(rows, "ceiling_share"), "ceiling", { dash: "dash", ...options }),
];

export const REGION_KEY = [
  ["floor stroke", "Floor"],
  ["ceiling dashed", "Ceiling"],
];

function fallingText({ floor_share: floor, is_still_falling: isFalling, sole_solved_share: sole }) {
  if (!floor) return "It can fall no further.";
  return `${isFalling ? "It is still falling" : "It has levelled off"}: ${percent(sole)} of the questions are solved by just one model.`;
}

export function poolSizeFigure(benchmark, pool) {
  const curve = benchmark.rows("pool_size_curves", { pool });
  const largest = curve.at(-1);
  const ticks = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 5000].filter(
    (size) => size <= largest.pool_size,
  );
  const scale = largest.pool_size > 12 ? { type: "log", tickvals: ticks } : { dtick: 1 };
  const plot = chart("Expected floor and ceiling by pool size").draw(() => ({
    traces: regionLines(column(curve, "pool_size"), curve),
    along: "x",
    layout: {
      showlegend: false,
      xaxis: axis(`Models drawn at random${scale.type ? " (log scale)" : ""}`, scale),
      yaxis: shareAxis("Share of questions", { rangemode: "tozero" }),
    },
    hover: ({ pointIndex: at }) => [
      plural(curve[at].pool_size, "model"),
      `Floor ${percent(curve[at].floor_share)}`,
      `Ceiling ${percent(curve[at].ceiling_share)}`,
    ],
  }));
  const few = curve.find((row) => row.pool_size === (largest.pool_size > 3 ? 3 : 1));
  const { n_models: nModels, n_questions: nQuestions } = benchmark.rows("geometry", { pool })[0];
  const limits = note(
    largest.n_questions < nQuestions &&
      `The curve is on ${count(largest.n_questions)} of the ${plural(nQuestions, "question")}: too few models answered the others. `,
    largest.pool_size < nModels &&
      `It ends at ${count(largest.pool_size)} of the ${plural(nModels, "model")}, because only that many answered some of its questions.`,
  );
  return figure("pool-size", "The floor by pool size", legend(...REGION_KEY), plot, limits).say(
    `${plural(few.pool_size, "random model")} would leave a floor of ${percent(few.floor_share)}, and ${count(largest.pool_size)} leave ${percent(largest.floor_share)}. ${fallingText(largest)}`,
    querySql(
      benchmark,
      "pool_size, n_questions, floor_share, ceiling_share, is_still_falling",
      "pool_size_curves",
      { pool },
      "pool_size",
    ),
  );
}
