// Training curves with their bands, and which benchmarks are worth watching.

import { chosen, chosenAmong, linkTo } from "../core/address.js";
import { axis, chart, colour, line, shareAxis } from "../core/charts.js";
import {
  chooser,
  controls,
  element,
  figure,
  note,
  pageTitle,
  span,
  withAside,
  wrapping,
} from "../core/elements.js";
import { pagedTable } from "../core/lists.js";
import { column, distinct, extent, indexed, isKnown } from "../core/numbers.js";
import { count, decimal, percent, plural, points, selectSql } from "../core/text.js";

const SERIES_STYLES = [
  ["pass", "circle"],
  ["floor", "square"],
  ["green", "diamond"],
  ["purple", "triangle-up"],
  ["ceiling", "x"],
  ["thin", "star"],
];

function seriesTraces(checkpoints, [kind, symbol], xOf) {
  const banded = checkpoints.filter((row) => isKnown(row.ci_low));
  const outline = [...banded, ...banded.toReversed()];
  const band = {
    type: "scatter",
    mode: "none",
    name: "band",
    x: outline.map(xOf),
    y: outline.map((row, at) => (at < banded.length ? row.ci_high : row.ci_low)),
    fill: "toself",
    fillcolor: `${colour(kind)}33`,
    hoverinfo: "skip",
  };
  const curve = {
    ...line("curve", checkpoints.map(xOf), column(checkpoints, "score"), kind, { width: 2 }),
    mode: "lines+markers",
    marker: { symbol, size: 6, color: colour(kind) },
    customdata: checkpoints,
  };
  return [band, curve];
}

/** How to place steps on the axis. A log scale has no 0, so step 0 goes just before the others. */
function stepScale(steps, isLog) {
  if (!isLog) return [(row) => row.step, axis("Step")];
  const [least, most] = extent(steps.filter((step) => step > 0));
  const decades = Array.from({ length: 16 }, (_, power) => 10 ** power);
  const ticks = [0, ...decades].filter((step) =>
    step ? step >= least && step <= most : steps.includes(0),
  );
  const xOf = ({ step }) => (step > 0 ? step : least / 4);
  const ticktext = ticks.map((step) => step.toLocaleString("en-US", { notation: "compact" }));
  const labels = ticks.length > 1 && { tickvals: ticks.map((step) => xOf({ step })), ticktext };
  return [xOf, axis("Step (log scale)", { type: "log", ...labels })];
}

function noiseText({ signal, noise, is_worth_watching: isWorth }) {
  const sizes = `the signal is ${points(signal)} points and the noise ${points(noise, 2)}`;
  return `${isWorth ? "It is worth watching" : "It is mostly noise"}: ${sizes}.`;
}

export function curvesFigure(benchmark, across, rebuild) {
  const rows = across("curves", { benchmark });
  const lastOf = indexed(rows, "series");
  const names = [...lastOf.keys()].sort((a, b) => lastOf.get(b).score - lastOf.get(a).score);
  const drawn = names.includes(chosen("series"))
    ? [chosen("series")]
    : names.slice(0, SERIES_STYLES.length);
  const plot = chart("Scores along training, with their 95% intervals", 360).draw(() => {
    const [xOf, xaxis] = stepScale(column(rows, "step"), chosen("steps") === "log");
    return {
      traces: drawn.flatMap((series, at) =>
        seriesTraces(
          rows.filter((row) => row.series === series),
          SERIES_STYLES[at],
          xOf,
        ),
      ),
      layout: { showlegend: false, xaxis, yaxis: shareAxis("Score") },
      hover: ({ customdata: row }) => [
        row.series,
        `Step ${count(row.step)}: ${percent(row.score)}`,
        isKnown(row.ci_low)
          ? `95% interval: ${percent(row.ci_low)} to ${percent(row.ci_high)}`
          : "No error is stated",
      ],
    };
  });
  const everyOne =
    names.length > SERIES_STYLES.length
      ? `The best ${SERIES_STYLES.length} of ${count(names.length)}`
      : "All";
  const bar = controls(
    names.length > 1 && chooser("series", "Run", [["", everyOne], ...names], rebuild),
    chooser(
      "steps",
      "Steps",
      [
        ["even", "Even scale"],
        ["log", "Log scale"],
      ],
      rebuild,
    ),
  );
  const trendOf = indexed(across("curve_trends", { benchmark }), "series");
  const trends = drawn.map((series, at) =>
    element(
      "li",
      {},
      span(`swatch stroke ${SERIES_STYLES[at][0]}`),
      element("b", {}, ` ${series}. `),
      trendOf.get(series)?.message,
    ),
  );
  const [noise] = across("signal_to_noise", { benchmark });
  return figure(
    "curves",
    ["Training curves on ", benchmark],
    bar,
    plot,
    element("ul", { class: "rows trends" }, trends),
    note(
      "A band is each checkpoint's 95% interval. A gain or a fall is named only if it stands out after allowing for the many looks.",
    ),
  ).say(
    `${plural(names.length, "training run")} in all. ${isKnown(noise?.signal) ? noiseText(noise) : ""}`.trim(),
    selectSql("series, step, score, ci_low, ci_high", "curves", { benchmark }, "series, step"),
  );
}

function watchFigure(rows, shown) {
  const link = ({ benchmark }) =>
    element(
      "a",
      {
        href: linkTo("", "training", { benchmark, steps: chosen("steps") }),
        "aria-current": benchmark === shown && "true",
      },
      wrapping(benchmark),
    );
  const verdict = (row) =>
    row.is_worth_watching
      ? "worth watching"
      : isKnown(row.signal)
        ? "mostly noise"
        : "too few checkpoints";
  const columns = [
    { label: "Benchmark", kind: "model", cell: (row) => [link(row), span("under", verdict(row))] },
    {
      label: "Signal ÷ noise",
      kind: "number",
      cell: (row) => (isKnown(row.ratio) ? decimal(row.ratio, 1) : "–"),
    },
  ];
  const table = pagedTable("watched", columns, 10).show(rows);
  const nWorth = rows.filter((row) => row.is_worth_watching).length;
  return figure(
    "signal",
    "Which to watch",
    table,
    note(
      "The signal is how far the runs end apart, or how far a lone run rose. The noise is the wobble of the last five checkpoints.",
    ),
  ).say(
    `The signal is over ten times the noise on ${count(nWorth)} of ${plural(rows.length, "benchmark")}.`,
    selectSql(
      "benchmark, signal, noise, ratio, is_worth_watching",
      "signal_to_noise",
      {},
      "ratio DESC NULLS LAST",
    ),
  );
}

export function trainingPage(across, rebuild) {
  const noiseOf = indexed(across("signal_to_noise"), "benchmark");
  const rows = distinct(across("curves"), "benchmark")
    .map((benchmark) => noiseOf.get(benchmark) ?? { benchmark })
    .sort((a, b) => (b.ratio ?? -1) - (a.ratio ?? -1));
  const shown = chosenAmong("benchmark", column(rows, "benchmark"));
  return [
    pageTitle("Training"),
    withAside(curvesFigure(shown, across, rebuild), watchFigure(rows, shown)),
  ];
}
