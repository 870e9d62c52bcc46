// Scores with their intervals and rank ranges, and the paired comparison of any two models.

const pText = (p) => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);

const modelOptions = (models) =>
  models.map((model) => [
    model.position,
    `${isKnown(model.rank) ? `${model.rank}. ` : ""}${model.name}`,
  ]);

function pairVerdict(a, b, pair) {
  const [ahead, behind] = pair.difference < 0 ? [b, a] : [a, b];
  const lead = `${points(Math.abs(pair.difference), pairDigits(pair))} points`;
  const shared = `on ${count(pair.n)} shared questions`;
  if (pair.p < 0.05)
    return `${ahead.name} is better than ${behind.name} by ${lead} ${shared} (${pText(pair.p)}).`;
  const gap =
    Math.abs(pair.difference) > 1e-9
      ? `${ahead.name} leads ${behind.name} by ${lead}`
      : `${a.name} and ${b.name} tie`;
  const reason =
    pair.unclusteredP < 0.05
      ? `but with ${pair.clusters.nClusters} clusters of related questions that may be chance`
      : "and these results cannot tell them apart";
  return `${gap} ${shared}, ${reason} (${pText(pair.p)}).`;
}

const pairDigits = ({ low, high }) => (high - low >= 0.01 ? 1 : high - low >= 0.001 ? 2 : 4);

function pairDetails(pair) {
  const digits = pairDigits(pair);
  const reach = 1.15 * Math.max(-pair.low, pair.high);
  const place = (value) => 0.5 + value / (2 * reach);
  const facts = [
    ["difference", "A − B, in points", points(pair.difference, digits)],
    ["interval", "95% interval", `${points(pair.low, digits)} to ${points(pair.high, digits)}`],
    ["paired_sem", "Paired SEM", points(pair.pairedSem, digits + 1)],
    pair.clusters && ["clustered_sem", "Clustered SEM", points(pair.clusters.sem, digits + 1)],
    ["correlation", "Correlation", decimal(pair.correlation, 2)],
    ["only_a", "Only A solves", count(pair.nOnlyA)],
    ["only_b", "Only B solves", count(pair.nOnlyB)],
  ];
  return [
    track(place(pair.low), place(pair.high), place(pair.difference), { kind: "centred" }),
    trackScale("← B is better", "0", "A is better →"),
    element(
      "dl",
      { class: "facts" },
      facts
        .filter(Boolean)
        .map(([id, label, value]) => [
          element("dt", {}, label),
          element("dd", { "data-fact": id }, value),
        ]),
    ),
  ];
}

function pairSql(benchmark, a, b) {
  const rows = (model) =>
    `(FROM outcomes WHERE benchmark = ${literal(benchmark.name)} AND model = ${literal(model.name)})`;
  return `SELECT count(*) AS n_questions, avg(a.score - b.score) AS difference,
    stddev_samp(a.score - b.score) / sqrt(count(*)) AS paired_sem, corr(a.score, b.score) AS correlation
FROM ${rows(a)} AS a
JOIN ${rows(b)} AS b USING (question)`;
}

function comparisonFigure(benchmark, onPick) {
  const { measured, choices, outcomes } = benchmark;
  const title = "Paired comparison";
  if (!outcomes) return emptyFigure("comparison", title, NEEDS_OUTCOMES);
  if (measured.length < 2)
    return emptyFigure(
      "comparison",
      title,
      "Load a second model's results on the same questions to compare the two.",
    );
  choices.pair ??= [0, 1];
  const pick = (side, position) => {
    // Picking the other side's model swaps the two.
    if (choices.pair[1 - side] === position) choices.pair[1 - side] = choices.pair[side];
    choices.pair[side] = position;
    update();
    onPick();
  };
  const pickers = ["a", "b"].map((letter, side) =>
    selector(
      `model-${letter}`,
      letter.toUpperCase(),
      modelOptions(measured),
      choices.pair[side],
      (position) => pick(side, position),
    ),
  );
  const body = element("div");
  const card = figure("comparison", title, element("div", { class: "pickers" }, pickers), body);
  function update() {
    const [a, b] = choices.pair.map((position) => measured[position]);
    pickers.forEach((picker, side) => (picker.lastChild.selectedIndex = choices.pair[side]));
    const isCarried = Math.max(...choices.pair) < outcomes.nExact;
    const pair = isCarried && comparePair(benchmark, ...choices.pair);
    let reading = `To stay small, this file holds the answers of the first ${plural(outcomes.nExact, "model")} only, so run the command below for this pair.`;
    if (isCarried)
      reading = pair
        ? pairVerdict(a, b, pair)
        : `${a.name} and ${b.name} share under two questions: run both on the same ones.`;
    fill(
      body,
      pair && pairDetails(pair),
      note(code(commandLine("compare", benchmark.name, a.name, b.name))),
    );
    card.say(reading, pairSql(benchmark, a, b));
  }
  update();
  return Object.assign(card, { pick });
}

function rankRange({ rank_low: low, rank_high: high }) {
  if (!isKnown(low)) return null;
  return low === high ? count(low) : `${count(low)}–${count(high)}`;
}

function leaderboardReading(benchmark) {
  const ranked = benchmark.measured.filter((model) => isKnown(model.rank));
  if (!ranked.length) return "No model answered 90% of the questions, so none is ranked.";
  const [best] = ranked;
  const score = `${percent(best.score)} (95% interval ${percent(best.ci_low)} to ${percent(best.ci_high)})`;
  const nRivals = contenders(benchmark).length - 1;
  if (nRivals < 0) return `${best.name} is the only complete model, and scores ${score}.`;
  const rivals = nRivals
    ? `but ${plural(nRivals, "other model")} could be first`
    : "and no other model could be first";
  return `${best.name} is listed first with ${score}, ${rivals}.`;
}

function intervalsNote({ questions, measured }) {
  const nClusters = new Set(column(questions, "cluster").filter(isKnown)).size;
  return note(
    "A rank range is the 95% interval of a model's true rank. It allows for the many comparisons, so it is stricter than one pair's test. ",
    measured[0].is_exact === false &&
      "This pool is too large to test every pair, which widens the ranges. ",
    nClusters > 1
      ? `Intervals allow for ${count(nClusters)} clusters of related questions.`
      : withCode(
          "Questions are taken as independent. If some are related, load a `questions.csv` with `benchmark`, `question` and `cluster`.",
        ),
  );
}

function measuredFigure(benchmark, comparison) {
  const pickButtons = ({ position, name }) =>
    ["A", "B"].map((letter, side) =>
      element(
        "button",
        {
          type: "button",
          "data-pick": `${side} ${position}`,
          "aria-label": `Compare ${name} as ${letter}`,
          "aria-pressed": String(benchmark.choices.pair[side] === position),
          onclick: () => comparison.pick(side, position),
        },
        letter,
      ),
    );
  const partial = (model) =>
    `partial: ${count(model.n_questions)} of ${plural(benchmark.questions.length, "question")}`;
  const columns = [
    {
      label: "Rank",
      kind: "rank",
      cell: (model) => (isKnown(model.rank) ? count(model.rank) : "–"),
    },
    {
      label: "Model",
      kind: "model",
      cell: (model) => [
        wrapping(model.name),
        !isKnown(model.rank) && span("under", partial(model)),
      ],
    },
    {
      label: "Score",
      kind: "number score",
      cell: (model) => element("b", {}, percent(model.score)),
    },
    {
      label: "95% interval",
      heading: ["95% interval", trackScale("0%", "50%", "100%")],
      kind: "range",
      cell: (model) => [
        track(model.ci_low, model.ci_high, model.score),
        span("under", `${percent(model.ci_low)} to ${percent(model.ci_high)}`),
      ],
    },
    { label: "Rank range", kind: "number ranks", cell: rankRange },
    comparison.pick && { label: "Compare", kind: "picks", cell: pickButtons },
  ];
  const table = pagedTable("leaders", columns.filter(Boolean), 15);
  table.show(benchmark.measured);
  const search = searchBox("model-search", "Find a model", (matches) =>
    table.show(benchmark.measured.filter((model) => matches(model.name))),
  );
  return figure(
    "leaderboard",
    "Leaderboard",
    controls(search),
    table,
    intervalsNote(benchmark),
  ).say(
    leaderboardReading(benchmark),
    querySql(
      benchmark,
      "model, scores.rank, score, ci_low, ci_high, rank_low, rank_high",
      "scores LEFT JOIN rank_intervals USING (benchmark, model)",
      {},
      "scores.rank NULLS LAST, round(score, 7) DESC, model",
    ),
  );
}

function reportedFigure(benchmark, reported) {
  const table = pagedTable(
    "reported",
    [
      {
        label: "Model",
        kind: "model",
        cell: (model) => [
          wrapping(model.name),
          isKnown(model.n_questions) && span("under", plural(model.n_questions, "question")),
        ],
      },
      {
        label: "Score",
        kind: "number score",
        cell: (model) => [
          element("b", {}, percent(model.score)),
          isKnown(model.sem) && span("under", `SEM ${points(model.sem)}`),
        ],
      },
      {
        label: "As stated",
        heading: trackScale("0%", "100%"),
        kind: "range",
        cell: (model) => track(null, null, model.score),
      },
    ],
    15,
  );
  table.show(reported);
  const search = searchBox("reported-search", "Find a model", (matches) =>
    table.show(reported.filter((model) => matches(model.name))),
  );
  return figure("reported-scores", "Reported scores", controls(search), table).say(
    `${reported[0].name} has the highest stated score, ${percent(reported[0].score)}, of ${plural(reported.length, "model")} with no per-question results and so no interval or rank range.`,
    querySql(
      benchmark,
      "model, score, sem",
      "reported_scores ANTI JOIN scores USING (benchmark, model)",
      {},
      "score DESC, model",
    ),
  );
}

function leaderboardTab(benchmark) {
  const comparison = comparisonFigure(benchmark, () => {
    for (const button of document.querySelectorAll("[data-pick]")) {
      const [side, position] = button.dataset.pick.split(" ").map(Number);
      button.setAttribute("aria-pressed", benchmark.choices.pair[side] === position);
    }
  });
  const reported = benchmark.models.filter((model) => model.is_reported);
  const lists = [
    benchmark.outcomes && measuredFigure(benchmark, comparison),
    reported.length > 0 && reportedFigure(benchmark, reported),
  ];
  return element(
    "div",
    { class: "cards with-aside" },
    element("div", { class: "stack" }, lists),
    comparison,
  );
}
