// The shape of the outcomes.

import { hasBounds } from "../core/alerts.js";
import { axis, chart, colour, line, shareAxis } from "../core/charts.js";
import { chosenPool } from "../core/data.js";
import { cards, controls, emptyFigure, figure, legend, note } from "../core/elements.js";
import { column, sum } from "../core/numbers.js";
import { capitalised, decimal, percent, plural, querySql } from "../core/text.js";
import { boundsFigure } from "./bounds.js";
import { historyFigure } from "./history.js";
import { NEEDS_THREE_MODELS } from "./needs.js";
import { poolSizeFigure } from "./pool_size.js";
import { poolSelector } from "./pools.js";

const FITS = {
  gaussian: "a normal curve cut off at both ends",
  point_masses: "a smooth curve with spikes at the ends",
};

/** The share of the questions that a curve puts in the wrong bin. */
const misplaced = (bins, name) =>
  sum(bins.map((bin) => Math.abs(bin[name] - bin.observed_share))) / 2;

function histogramFigure(benchmark, pool, shape) {
  const bins = benchmark.rows("shape_histograms", { pool });
  const last = bins.length - 1;
  const kindOf = (at) => (at === 0 ? "floor" : at === last ? "ceiling" : "pass");
  const labelOf = (at) => {
    if (at === 0 || at === last) return capitalised(kindOf(at));
    return `${Math.round(100 * bins[at].pass_share_low)}–${Math.round(100 * bins[at].pass_share_high)}%`;
  };
  const plot = chart("Histogram of pass shares, beside the bell of independent models").draw(
    (width) => {
      const places = width < 450 ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1];
      const ticks = [...new Set(places.map((place) => Math.round(place * last)))];
      const [observed, bell] = [column(bins, "observed_share"), column(bins, "independent_share")];
      const tallest = Math.max(...observed);
      const [peak, top] = [Math.max(...bell), 4 * tallest];
      const cut = {
        x: bell.indexOf(peak),
        y: top,
        text: `peaks at ${percent(peak, 0)}`,
        showarrow: false,
        yanchor: "top",
        bgcolor: colour("card"),
      };
      return {
        traces: [
          {
            type: "bar",
            x: column(bins, "bin"),
            y: observed,
            marker: { color: bins.map((_, at) => colour(kindOf(at))) },
          },
          line("Bell", column(bins, "bin"), bell, "text", { dash: "dot", width: 2 }),
          ...(shape.better_fit
            ? [
                line("Fit", column(bins, "bin"), column(bins, "fitted_share"), "purple", {
                  width: 1.5,
                }),
              ]
            : []),
        ],
        along: "x",
        layout: {
          showlegend: false,
          margin: { l: 8, r: 24, t: 8, b: 8 },
          bargap: 0.08,
          xaxis: axis("Pass share of a question", {
            tickvals: ticks,
            ticktext: ticks.map(labelOf),
            tickangle: 0,
            showgrid: false,
          }),
          yaxis: shareAxis("Share of questions", {
            range: [0, 1.04 * Math.min(top, Math.max(peak, tallest))],
          }),
          annotations: peak > top ? [cut] : [],
        },
        hover: ({ pointIndex: at }) => [
          labelOf(at),
          `${plural(bins[at].n_questions, "question")} (${percent(observed[at])})`,
          `The averages suggest ${percent(bell[at])}`,
        ],
      };
    },
  );
  const [seen, expected] = [
    shape.floor_share + shape.ceiling_share,
    shape.independent_floor_share + shape.independent_ceiling_share,
  ];
  const judged =
    shape.n_questions < benchmark.rows("geometry", { pool })[0].n_questions
      ? " with three or more results"
      : "";
  const key = legend(
    ["pass", "Observed"],
    ["dotted", "The bell of independent models with the same averages"],
    shape.better_fit && ["purple stroke", "The closer of two fitted curves"],
  );
  const fit =
    shape.better_fit &&
    note(
      `The closer fit is ${FITS[shape.better_fit]}, which misplaces ${percent(misplaced(bins, "fitted_share"), 0)} of the questions.`,
    );
  return figure("histogram", "Is it bell-shaped?", key, plot, fit).say(
    `${percent(seen)} of the questions${judged} are on the floor or the ceiling, where the averages alone suggest ${percent(expected)}. Their bell misplaces ${percent(misplaced(bins, "independent_share"), 0)} of the questions.`,
    querySql(
      benchmark,
      "pass_share_low, pass_share_high, n_questions, observed_share, independent_share, gaussian_share, point_masses_share",
      "shape_histograms",
      { pool },
      "bin",
    ),
  );
}

function concentrationFigure(benchmark, pool, shape) {
  const title = "Where the failures fall";
  const curve = benchmark.rows("lorenz_curves", { pool });
  if (!curve.length)
    return emptyFigure(
      "concentration",
      title,
      "No model of this pool fails any question. Add harder questions.",
    );
  const plot = chart("Lorenz curve of failures over questions").draw(() => ({
    traces: [
      {
        ...line("If spread evenly", [0, 1], [0, 1], "muted", { dash: "dot", width: 1.5 }),
        hoverinfo: "skip",
      },
      line("Observed", column(curve, "question_share"), column(curve, "failure_share"), "pass"),
    ],
    along: "x",
    layout: {
      showlegend: false,
      xaxis: shareAxis("Share of questions, easiest first", { range: [0, 1.05] }),
      yaxis: shareAxis("Share of all failures", { range: [0, 1.02] }),
    },
    hover: ({ x, y }) => [
      `The easiest ${percent(x, 0)} of questions`,
      `hold ${percent(y)} of the failures`,
    ],
  }));
  return figure(
    "concentration",
    title,
    legend(["pass stroke", "Observed"], ["dotted", "If spread evenly"]),
    plot,
  ).say(
    `The hardest 20% of the questions hold ${percent(shape.hardest_fifth_share)} of all failures (Gini ${decimal(shape.gini, 2)}).`,
    querySql(
      benchmark,
      "question_share, failure_share",
      "lorenz_curves",
      { pool },
      "question_share",
    ),
  );
}

export function shapeTab(benchmark, rebuild) {
  if (!benchmark.outcomes) return cards(boundsFigure(benchmark), historyFigure(benchmark));
  const pool = chosenPool(benchmark).name;
  const [shape] = benchmark.rows("shapes", { pool });
  const figures = shape
    ? [histogramFigure, concentrationFigure, poolSizeFigure].map((make) =>
        make(benchmark, pool, shape),
      )
    : [
        hasBounds(benchmark.summary) && boundsFigure(benchmark),
        emptyFigure("histogram", "Is it bell-shaped?", NEEDS_THREE_MODELS),
      ];
  return [controls(poolSelector(benchmark, rebuild)), cards(figures, historyFigure(benchmark))];
}
