// The shape of the outcomes.

const CHART_HEIGHT = 290;

function histogramFigure(benchmark, pool, shape) {
  const bins = benchmark.rows("shape_histograms", { pool });
  const last = bins.length - 1;
  const kindOf = (at) => (at === 0 ? "floor" : at === last ? "ceiling" : "pass");
  const labelOf = (at) => {
    if (at === 0 || at === last) return capitalised(kindOf(at));
    return `${Math.round(100 * bins[at].pass_share_low)}–${Math.round(100 * bins[at].pass_share_high)}%`;
  };
  const plot = chart(
    "Histogram of pass shares, beside the bell of independent models",
    CHART_HEIGHT,
  ).draw((width) => {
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
      ],
      layout: {
        showlegend: false,
        bargap: 0.08,
        hovermode: "x",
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
  });
  const [seen, expected] = [
    shape.floor_share + shape.ceiling_share,
    shape.independent_floor_share + shape.independent_ceiling_share,
  ];
  const fit = { gaussian: "A bell fits best: ", point_masses: "A bell is not the best fit: " };
  const judged =
    shape.n_questions < benchmark.rows("geometry", { pool })[0].n_questions
      ? " with three or more results"
      : "";
  const key = legend(
    ["pass", "Observed"],
    ["dotted", "The bell of independent models with the same averages"],
  );
  return figure("histogram", "Is it bell-shaped?", key, plot).say(
    `${fit[shape.better_fit] ?? ""}${percent(seen)} of the questions${judged} are on the floor or the ceiling, where the averages alone suggest ${percent(expected)}.`,
    querySql(
      benchmark,
      "pass_share_low, pass_share_high, n_questions, observed_share, independent_share",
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
  const plot = chart("Lorenz curve of failures over questions", CHART_HEIGHT).draw(() => ({
    traces: [
      {
        ...line("If spread evenly", [0, 1], [0, 1], "muted", { dash: "dot", width: 1.5 }),
        hoverinfo: "skip",
      },
      line("Observed", column(curve, "question_share"), column(curve, "failure_share"), "pass"),
    ],
    layout: {
      showlegend: false,
      hovermode: "x",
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

const regionLines = (x, rows, options) => [
  line("Floor", x, column(rows, "floor_share"), "floor", options),
  line("Ceiling", x, column(rows, "ceiling_share"), "ceiling", { dash: "dash", ...options }),
];

const REGION_KEY = [
  ["floor stroke", "Floor"],
  ["ceiling dashed", "Ceiling"],
];

function poolSizeFigure(benchmark, pool) {
  const curve = benchmark.rows("pool_size_curves", { pool });
  const largest = curve.at(-1);
  const ticks = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 5000].filter(
    (size) => size <= largest.pool_size,
  );
  const scale = largest.pool_size > 12 ? { type: "log", tickvals: ticks } : { dtick: 1 };
  const plot = chart("Expected floor and ceiling by pool size", CHART_HEIGHT).draw(() => ({
    traces: regionLines(column(curve, "pool_size"), curve),
    layout: {
      showlegend: false,
      hovermode: "x",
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
  return figure("pool-size", "The floor by pool size", legend(...REGION_KEY), plot).say(
    `${plural(few.pool_size, "random model")} would leave a floor of ${percent(few.floor_share)}, and ${count(largest.pool_size)} leave ${percent(largest.floor_share)}.`,
    querySql(
      benchmark,
      "pool_size, floor_share, ceiling_share",
      "pool_size_curves",
      { pool },
      "pool_size",
    ),
  );
}

function boundsFigure(benchmark) {
  const { summary: row } = benchmark;
  const title = "What the scores alone force";
  if (!hasBounds(row)) {
    return emptyFigure(
      "bounds",
      title,
      `Bounds need pass/fail accuracies on the same questions. ${NEEDS_OUTCOMES}`,
    );
  }
  const range = (region) => {
    const [low, high] = [row[`${region}_min`], row[`${region}_max`]];
    return element(
      "div",
      { class: "bound" },
      element(
        "p",
        {},
        element("b", {}, capitalised(region)),
        ` ${boundsText(low, high)} of the questions`,
      ),
      track(low, high, null, { kind: region }),
    );
  };
  const forced = ["floor", "ceiling"].filter((region) => row[`${region}_min`] > 0);
  const least = (region) =>
    `at least ${boundsText(row[`${region}_min`], 1).split(" ")[0]} of the questions are on the ${region}`;
  return figure(
    "bounds",
    title,
    range("floor"),
    range("ceiling"),
    trackScale("0%", "50%", "100%"),
    note(
      "These are bounds, not measurements. ",
      withCode(row.is_score_only ? NEEDS_OUTCOMES : NEEDS_THREE_MODELS),
    ),
  ).say(
    forced.length
      ? `Whichever questions each model passed, ${forced.map(least).join(" and ")}.`
      : "The scores cannot tell whether there is a floor or a ceiling, only how large each could be.",
    querySql(
      benchmark,
      "floor_min, floor_max, ceiling_min, ceiling_max",
      "score_bounds",
      { pool: "all" },
      "pool",
    ),
  );
}

function shapeTab(benchmark, rebuild) {
  if (!benchmark.outcomes) return cards(boundsFigure(benchmark), historyFigure(benchmark));
  const { pool } = benchmark.choices;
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
