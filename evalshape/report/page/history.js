// The floor, the ceiling and the best score over time.

function historyReading(history) {
  const trend = (label, name) => {
    const known = history.filter((row) => isKnown(row[name]));
    if (!known.length) return null;
    const [first, last] = [known[0], known.at(-1)];
    return first[name] === last[name]
      ? `${label} has been ${percent(last[name])} since ${first.as_of}`
      : `${label} went from ${percent(first[name])} on ${first.as_of} to ${percent(last[name])}`;
  };
  const trends = [trend("the best score", "best_score"), trend("the floor", "floor_share")].filter(
    Boolean,
  );
  return trends.length
    ? `${capitalised(trends.join(", and "))}.`
    : "Too few dated models are complete to show a trend.";
}

function forecastNote(benchmark) {
  const [forecast] = benchmark.rows("forecasts");
  if (!forecast) return null;
  const goal = `the best five average ${percent(forecast.threshold, 0)}`;
  if (forecast.status === "saturated")
    return note(`Saturated: ${goal} or more, since ${forecast.date}.`);
  if (forecast.status === "withheld")
    return note("No saturation forecast: ", withCode(forecast.reason));
  return note(
    `If the trend holds, ${goal} around ${month(forecast.date)} (90% interval: ${month(forecast.date_low)} to ${forecast.date_high ? month(forecast.date_high) : "over ten years away"}).`,
  );
}

function historyFigure(benchmark) {
  const title = "History of all dated models";
  const history = benchmark.rows("history");
  if (!history.length) {
    return emptyFigure(
      "history",
      title,
      "No model has a date. Load a `models.csv` with the columns `model` and `date` to see the floor, the ceiling and the best score over time.",
    );
  }
  const [dates, steps] = [column(history, "as_of"), { shape: "hv" }];
  const hasRegions = history.some((row) => isKnown(row.floor_share));
  const plot = chart("Floor, ceiling and best score over time", CHART_HEIGHT).draw((width) => ({
    traces: [
      line("Best score", dates, column(history, "best_score"), "pass", steps),
      ...regionLines(dates, history, steps),
    ],
    layout: {
      showlegend: false,
      hovermode: "x",
      xaxis: axis("Models dated up to", {
        type: "date",
        nticks: width < 450 ? 4 : 6,
        tickangle: 0,
        ...(dates.length === 1 && { tickvals: dates, ticktext: dates }),
      }),
      yaxis: shareAxis("Score, or share of questions", { range: [-0.02, 1.02] }),
    },
    hover: ({ pointIndex: at }) => {
      const row = history[at];
      const regions = hasRegions
        ? [`Floor ${percent(row.floor_share)}`, `Ceiling ${percent(row.ceiling_share)}`]
        : [];
      return [
        `${row.as_of}: ${plural(row.n_models, "model")}`,
        `Best ${percent(row.best_score)} ${row.best_model ?? ""}`,
        ...regions,
      ];
    },
  }));
  const undated = benchmark
    .rows("notices", { kind: "undated_models" })
    .map((notice) => note(withCode(notice.message)));
  const key = legend(["pass stroke", "Best score"], ...(hasRegions ? REGION_KEY : []));
  return figure("history", title, key, plot, forecastNote(benchmark), undated).say(
    historyReading(history),
    querySql(
      benchmark,
      "as_of, n_models, floor_share, ceiling_share, best_score, best_model",
      "geometry_history",
      {},
      "as_of",
    ),
  );
}
