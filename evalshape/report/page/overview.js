// The first screen: alerts, changes, and a row per benchmark.

const ALERT_KINDS = {
  run_failed: ["Run failed", "The numbers here may be out of date."],
  saturation: ["Saturated", "The best models are near 100%."],
  plateau: ["Plateau", "The best score has stopped rising."],
  quarantine: ["Unreadable file", "Its results are left out."],
  stale_source: ["Stale source", "It keeps failing."],
  floor: ["Large floor", "Many questions that no model solves."],
  ceiling: ["Large ceiling", "Many questions that every model solves."],
  score_mismatch: ["Score mismatch", "A stated score differs from its own results."],
  question_conflict: ["Question conflict", "One id stands for different questions."],
  model_conflict: ["Model conflict", "One name stands for different set-ups."],
  user_check: ["Check failed", "One of your own checks."],
};
const CHANGE_KINDS = {
  new_leader: "New leader",
  floor_solved: "Off the floor",
  alert_resolved: "Alert resolved",
  mute_ended: "Mute ended",
  new_benchmark: "New benchmark",
  new_model: "New model",
  alert_opened: "Alert opened",
};
const VERDICT_KINDS = ["saturation", "plateau", "floor", "ceiling"];
const MOST_ALERT_LINKS = 6;

const alertTitle = (kind) => ALERT_KINDS[kind]?.[0] ?? kind;

const alertsOn = (name) => overview.alerts.filter((alert) => alert.benchmark === name);

/** [kind, label] pairs. A muted alert still describes its benchmark. */
function verdictsOf(row) {
  const flags = alertsOn(row.benchmark).filter((alert) => VERDICT_KINDS.includes(alert.kind));
  const verdicts = flags.map(({ kind, state }) => [
    kind,
    alertTitle(kind) + (state === "muted" ? " (muted)" : ""),
  ]);
  if (hasBounds(row) && row.n_bounded >= 3) {
    for (const region of ["floor", "ceiling"]) {
      if (row[`${region}_min`] > 0) verdicts.push([region, `Scores force a ${region}`]);
    }
  }
  if (verdicts.length) return verdicts;
  if (row.is_score_only) return [["none", "Scores only"]];
  return [["none", isKnown(row.floor_share) ? "No flag" : "Needs 3 models"]];
}

const verdictChips = (row) => verdictsOf(row).map(([kind, label]) => span(`chip ${kind}`, label));

// Beside one or two models' outcomes, bounds from those same models would add nothing.
const hasBounds = (row) =>
  !isKnown(row.floor_share) && row.n_bounded >= (row.is_score_only ? 1 : 3);

function alertLine(alert) {
  const muted =
    alert.state === "muted" && ` Muted${alert.mute_reason ? `: ${alert.mute_reason}` : "."}`;
  return [
    withCode(alert.message),
    span("note", ` Alert ${alert.alert_id}, since ${alert.opened_on}.`, muted),
  ];
}

function alertGroup(kind, alerts) {
  const isShare = ["saturation", "floor", "ceiling"].includes(kind);
  const named = new Map(alerts.map((alert) => [alert.benchmark, alert]));
  const known = overview.benchmarks.map((row) => row.benchmark);
  const linked = [...named.values()].filter((alert) => known.includes(alert.benchmark));
  const links = linked
    .slice(0, MOST_ALERT_LINKS)
    .map(({ benchmark, value }) =>
      span(
        "named",
        element("a", { href: linkTo(benchmark) }, benchmark),
        isShare && ` ${percent(value)}`,
      ),
    );
  const nMore = linked.length - links.length;
  return element(
    "li",
    { "data-kind": kind },
    element("div", {}, span(`chip ${kind}`, alertTitle(kind)), span("tally", count(alerts.length))),
    element(
      "div",
      {},
      element(
        "div",
        { class: "names" },
        links,
        nMore > 0 && span("note", `and ${count(nMore)} more`),
      ),
      element(
        "details",
        { open: !links.length },
        element("summary", {}, `${ALERT_KINDS[kind]?.[1] ?? ""} What to do`),
        pagedList(alerts, alertLine, links.length ? 10 : 2),
      ),
    ),
  );
}

function alertsCard() {
  const open = overview.alerts.filter((alert) => alert.state === "open");
  const muted = overview.alerts.filter((alert) => alert.state === "muted");
  const kinds = [...new Set(open.map((alert) => alert.kind))];
  const groups = kinds.map((kind) =>
    alertGroup(
      kind,
      open.filter((alert) => alert.kind === kind),
    ),
  );
  return element(
    "section",
    { id: "alerts", class: "card" },
    element("h2", {}, open.length ? plural(open.length, "open alert") : "No open alerts"),
    open.length
      ? element("ul", { class: "alert-groups" }, groups)
      : note("No flag is raised and every file was read."),
    muted.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, plural(muted.length, "muted alert")),
        pagedList(muted, alertLine, 10),
      ),
  );
}

function changesCard() {
  const { changes } = overview;
  const order = Object.keys(CHANGE_KINDS);
  const sorted = changes.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  const entry = ({ kind, message }) => [
    element("b", {}, `${CHANGE_KINDS[kind] ?? kind}. `),
    withCode(message),
  ];
  return element(
    "section",
    { id: "changes", class: "card" },
    element("h2", {}, "What changed in the last run"),
    changes.length
      ? [note(moment(changes[0].changed_at)), pagedList(sorted, entry, 3)]
      : note("No new benchmark, model, leader or alert."),
  );
}

function smallHistogram({ histogram }) {
  if (!histogram) return span("note", "none");
  const tallest = Math.max(...histogram);
  const bars = histogram.map((n, at) =>
    element("i", {
      class: at === 0 ? "floor" : at === histogram.length - 1 ? "ceiling" : null,
      style: `height: ${n ? Math.max(4, (100 * n) / tallest) : 0}%`,
    }),
  );
  const label = `Questions by pass share, from the floor to the ceiling: ${histogram.join(", ")}`;
  return element("span", { class: "spark", role: "img", "aria-label": label }, bars);
}

function regionCell(row, region) {
  if (hasBounds(row)) {
    return [
      span("bounds", boundsText(row[`${region}_min`], row[`${region}_max`])),
      span("under", "bounds"),
    ];
  }
  if (!isKnown(row.floor_share)) return span("note", "unknown");
  return [
    element("b", {}, percent(row[`${region}_share`])),
    span("under", plural(row[`n_${region}`], "question")),
  ];
}

const sizeText = (row) =>
  `${plural(row.n_models, "model")} · ${row.is_score_only ? "scores only" : plural(row.n_questions, "question")}`;

function benchmarkColumns() {
  const region = (name) => ({
    label: capitalised(name),
    kind: "number",
    cell: (row) => regionCell(row, name),
    key: (row) => row[`${name}_share`] ?? row[`${name}_min`],
  });
  const urgency = (row) =>
    verdictsOf(row).reduce(
      (sum, [kind]) => sum + (kind === "none" ? 0 : 2 ** -VERDICT_KINDS.indexOf(kind)),
      0,
    );
  return [
    {
      label: "Benchmark",
      kind: "name",
      cell: (row) => [
        element("a", { href: linkTo(row.benchmark) }, row.benchmark),
        span("under", simulatedBadge(row), sizeText(row)),
      ],
      key: (row) => overview.benchmarks.indexOf(row),
      startsRising: true,
    },
    { label: "Verdict", kind: "verdict", cell: verdictChips, key: urgency },
    region("floor"),
    region("ceiling"),
    {
      label: "Best score",
      kind: "number best",
      cell: (row) =>
        isKnown(row.best_score)
          ? [
              element("b", {}, percent(row.best_score)),
              element("span", { class: "under", title: row.best_model }, row.best_model),
            ]
          : span("note", "no complete model"),
      key: (row) => row.best_score,
    },
    {
      label: "Pass shares",
      heading: [
        "Questions by pass share",
        span("spark-ends", span("", "floor"), span("", "ceiling")),
      ],
      kind: "histogram",
      cell: smallHistogram,
    },
  ];
}

function benchmarksCard() {
  const columns = benchmarkColumns();
  let [sorter, isRising, matches] = [columns[1], false, () => true];
  for (const column of columns.filter(({ key }) => key)) {
    const onclick = () => {
      [sorter, isRising] = [column, sorter === column ? !isRising : Boolean(column.startsRising)];
      update();
    };
    column.heading = element("button", { type: "button", class: "sort", onclick }, column.label);
  }
  const table = pagedTable("benchmarks", columns, 100);
  function update() {
    const searched = (row) => [
      row.benchmark,
      row.best_model,
      ...verdictsOf(row).map(([, label]) => label),
    ];
    const keyed = overview.benchmarks
      .filter((row) => matches(searched(row).join("\n")))
      .map((row) => [sorter.key(row), row]);
    keyed.sort(([a], [b]) => isKnown(b) - isKnown(a) || (isRising ? a - b : b - a));
    table.show(keyed.map(([, row]) => row));
    table.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    table.headings[columns.indexOf(sorter)].setAttribute(
      "aria-sort",
      isRising ? "ascending" : "descending",
    );
  }
  update();
  const search = searchBox("search", "Search", (test) => {
    matches = test;
    update();
  });
  const explanation = note(
    "The floor is the questions that no model solves, and the ceiling those that every model solves. Neither tells models apart.",
    overview.benchmarks.some(hasBounds) &&
      " Bounds are what the scores alone force; they are not measurements.",
  );
  return figure("benchmark-list", "Benchmarks", controls(search, explanation), table).say(
    overviewReading(),
    `SELECT benchmark, floor_share, ceiling_share, best_score, floor_min, floor_max, ceiling_min, ceiling_max
FROM benchmarks
LEFT JOIN (FROM geometry WHERE pool = 'all') USING (benchmark)
LEFT JOIN (FROM score_bounds WHERE pool = 'all') USING (benchmark)
ORDER BY benchmark`,
  );
}

function overviewReading() {
  const measured = overview.benchmarks.filter((row) => isKnown(row.floor_share));
  if (!measured.length)
    return "No benchmark has per-question results from three models, so no floor is measured yet.";
  const idle = (row) => (row.n_floor + row.n_ceiling) / row.n_questions;
  const worst = measured.reduce((a, b) => (idle(b) > idle(a) ? b : a));
  if (!idle(worst)) return "No measured benchmark has a floor or a ceiling.";
  const most = measured.length > 1 ? ", the most of any benchmark" : "";
  return `On ${worst.benchmark}, ${percent(idle(worst))} of the questions are on the floor or the ceiling${most}.`;
}

function overviewPage() {
  const { benchmarks, arrived_at: arrivedAt } = overview;
  const nSimulated = benchmarks.filter((row) => row.is_simulated).length;
  const simulated =
    nSimulated === benchmarks.length
      ? "Simulated data: no real model or question is in this report."
      : `Simulated data: ${plural(nSimulated, "benchmark")} marked “simulated” came from the demo.`;
  return [
    element(
      "div",
      { class: "title" },
      element("h1", {}, "What the leaderboards hide"),
      note(
        plural(benchmarks.length, "benchmark"),
        arrivedAt && ` · newest file arrived ${moment(arrivedAt)}`,
      ),
    ),
    nSimulated > 0 && element("p", { class: "banner" }, simulated),
    element("div", { class: "news" }, alertsCard(), changesCard()),
    benchmarks.length
      ? benchmarksCard()
      : emptyFigure(
          "benchmark-list",
          "Benchmarks",
          "There are no results yet. Load some with `evalshape run PATH`, or try `evalshape demo`.",
        ),
  ];
}
