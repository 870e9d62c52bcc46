// The top of a benchmark's page: what the leaderboard says, beside what it hides.

const NEEDS_OUTCOMES =
  "This benchmark has only reported scores. Load per-question results, such as a harness's logs, with `evalshape run PATH`.";
const NEEDS_THREE_MODELS =
  "This needs questions that three or more of the pool's models answered. Load more models' results.";

const contenders = (benchmark) => benchmark.measured.filter((model) => model.rank_low === 1);

function summaryTiles(benchmark) {
  const { summary: row, name } = benchmark;
  const tile = (kind, tab, label, value, detail) =>
    element(
      "a",
      { class: `tile ${kind}`, href: linkTo(name, tab) },
      span("label", label),
      span("value", value),
      span("under", detail),
    );
  // One weak model is enough to hide the ceiling that the leaders share.
  const [top] = benchmark.rows("geometry", { pool: "top" });
  const hasTop = isKnown(top?.floor_share) && top.n_models < row.n_models;
  const region = (kind, who) => {
    if (hasBounds(row)) {
      const [low, high] = [row[`${kind}_min`], row[`${kind}_max`]];
      const detail =
        low > 0
          ? `the scores force questions that ${who} solves`
          : "the scores cannot tell whether there is one";
      return tile(
        `${kind} bounded`,
        "shape",
        `${capitalised(kind)} (bounds)`,
        boundsText(low, high),
        detail,
      );
    }
    const needs = row.is_score_only ? "needs per-question results" : "needs three models";
    const measured = () => [
      `${plural(row[`n_${kind}`], "question")} that ${who} solves`,
      hasTop &&
        span(
          "under",
          element("b", {}, percent(top[`${kind}_share`])),
          ` among the best ${top.n_models} models`,
        ),
    ];
    const detail = isKnown(row.floor_share) ? measured() : needs;
    return tile(
      `${kind} ${row[`n_${kind}`] ? "" : "nil"}`,
      "questions",
      capitalised(kind),
      percent(row[`${kind}_share`]),
      detail,
    );
  };
  const nContenders = contenders(benchmark).length;
  const isFitted = benchmark.rows("irt_questions").length > 0;
  return [
    tile(
      "best",
      "leaderboard",
      "Best score",
      percent(row.best_score),
      row.best_model ?? "no model is complete",
    ),
    region("floor", "no model"),
    region("ceiling", "every model"),
    nContenders > 0 &&
      tile(
        "tied",
        "leaderboard",
        "Could be first",
        plural(nContenders, "model"),
        "no other is shown to be better",
      ),
    isFitted &&
      tile(
        "suspect",
        "questions",
        "Suspect questions",
        count(benchmark.rows("suspects").length),
        "weaker models pass more often",
      ),
  ];
}

function benchmarkSummary(benchmark) {
  const { summary: row } = benchmark;
  const alerts = alertsOn(benchmark.name);
  const notices = benchmark.rows("notices");
  const counts = [
    alerts.length && plural(alerts.length, "alert"),
    notices.length && plural(notices.length, "notice"),
  ];
  const remarks = [...alerts.map(alertLine), ...notices.map((notice) => withCode(notice.message))];
  return [
    element(
      "div",
      { class: "title" },
      element("h1", {}, benchmark.name),
      element("div", {}, simulatedBadge(row), verdictChips(row)),
      note(sizeText(row), row.metric && row.metric !== "score" ? ` · metric ${row.metric}` : null),
    ),
    element("div", { class: "tiles" }, summaryTiles(benchmark)),
    remarks.length > 0 &&
      element(
        "details",
        { id: "remarks" },
        element("summary", {}, counts.filter(Boolean).join(" and ")),
        pagedList(remarks, (remark) => remark, 10),
      ),
  ];
}

function poolSelector(benchmark, rebuild) {
  const label = ({ pool, n_models: n }) =>
    `${pool} (${pool === "top" ? "best " : ""}${plural(n, "model")})`;
  const pools = benchmark.rows("geometry").sort((a, b) => (b.pool === "all") - (a.pool === "all"));
  return selector(
    "pool",
    "Pool",
    pools.map((row) => [row.pool, label(row)]),
    benchmark.choices.pool,
    (pool) => {
      benchmark.choices.pool = pool;
      rebuild();
    },
  );
}
