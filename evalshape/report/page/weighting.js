// The frontier's tab: weighting rules, and what they move.

const RULES = {
  equal: "Every question counts the same.",
  balanced: "Each region (floor, hard, middle, easy, ceiling) counts the same.",
  separating: "A question counts as much as models differ on it.",
  target: "Questions count by your own weights.",
};

function ruleReading(benchmark, rule, rows) {
  const leader = `${benchmark.models[rows[0].model].name} is listed first with ${percent(rows[0].score)}`;
  if (rule === "equal") return `With equal weights, as on the usual leaderboard, ${leader}.`;
  const nMoved = rows.filter((row) => row.rank_shift).length;
  return `Under the ${rule} rule, ${leader}, and ${count(nMoved)} of ${plural(rows.length, "model")} change rank.`;
}

function ruleScoresFigure(benchmark) {
  const shift = ({ rank_shift: places }) =>
    places ? `${places > 0 ? "▲" : "▼"} ${count(Math.abs(places))}` : "–";
  const columns = [
    { label: "Rank", kind: "rank", cell: (row) => count(row.rank) },
    { label: "Model", kind: "model", cell: (row) => wrapping(benchmark.models[row.model].name) },
    { label: "Score", kind: "number", cell: (row) => element("b", {}, percent(row.score)) },
    { label: "Moved", kind: "number", cell: shift },
  ];
  const table = pagedTable("rule-scores", columns, benchmark.rows("axes").length ? 6 : 12);
  const card = figure("weighted-scores", "The scores move", table);
  function update() {
    const { rule } = benchmark.choices;
    const rows = benchmark.rows("weighted_scores", { rule });
    table.show(rows);
    card.say(
      ruleReading(benchmark, rule, rows),
      querySql(
        benchmark,
        "rank, model, score, sem, rank_shift",
        "weighted_scores",
        { rule },
        "rank NULLS LAST, model",
      ),
    );
  }
  return Object.assign(card, { update });
}

function fixedOutcomesFigure(benchmark) {
  if (!benchmark.outcomes) return emptyFigure("fixed-outcomes", "Other rules", NEEDS_OUTCOMES);
  const pool = chosenPool(benchmark, "all");
  const grid = gridOf(benchmark, pool);
  return figure(
    "fixed-outcomes",
    "The outcomes stay",
    mapFrame(benchmark, grid, 200, { isCompact: true }),
    binningNote(grid),
  ).say(
    `Every rule weighs these same results of ${plural(pool.models.length, "model")} on ${plural(pool.shares.length, "question")}.`,
    outcomesSql(benchmark, pool, false),
  );
}

function frontierTab(benchmark, rebuild) {
  const { choices } = benchmark;
  const rules = distinct(benchmark.rows("weighted_scores"), "rule").sort(
    (a, b) => (b === "equal") - (a === "equal"),
  );
  if (!rules.length)
    return emptyFigure(
      "frontier",
      "Frontier",
      "Only models that answered 90% of the questions are ranked, and none has. Load a full run.",
    );
  choices.rule ??= rules[0];
  const moving = [frontierFigure(benchmark, rebuild), ruleScoresFigure(benchmark)];
  const explanation = note();
  const hint =
    benchmark.outcomes &&
    !rules.some((rule) => rule.startsWith("target")) &&
    " For a `target` rule, add a `weight` column to `questions.csv`.";
  function update() {
    fill(
      explanation,
      RULES[choices.rule] ?? "Skills count by this mix in your settings.",
      hint && withCode(hint),
    );
    moving.forEach((card) => card.update?.());
  }
  const button = (rule) => {
    const onchange = () => {
      choices.rule = rule;
      update();
    };
    return element(
      "label",
      {},
      element("input", {
        type: "radio",
        name: "rule",
        value: rule,
        checked: rule === choices.rule,
        onchange,
      }),
      rule,
    );
  };
  update();
  // Without a frontier to draw, the scores take its place.
  const [main, aside] = moving[0].update ? moving : moving.toReversed();
  return [
    controls(
      element(
        "div",
        { class: "choices", role: "radiogroup", "aria-label": "Weighting rule" },
        span("", "Weighting rule"),
        rules.map(button),
      ),
      explanation,
    ),
    element(
      "div",
      { class: "cards with-aside" },
      main,
      element("div", { class: "stack" }, aside, fixedOutcomesFigure(benchmark)),
    ),
  ];
}
