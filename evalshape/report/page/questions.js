// The questions themselves: which to read, how they behave, and how few would do.

const MOST_DOTS = 3000;
const METHODS = {
  auto: ["pass", "circle"],
  random: ["thin", "square"],
  information: ["green", "triangle-up"],
  irt: ["floor", "diamond"],
  disco: ["purple", "x"],
};
const SPLITS = {
  chronological: "the newest models",
  random: "random models",
  strongest: "the strongest models (a stress test)",
};

const whyNoFit = (benchmark, step) =>
  statedReason(benchmark, step) ?? "Nothing is fitted yet. Run `evalshape run` without `--no-fit`.";

function questionEntry(benchmark, row) {
  const { name, skill, text, has_text: hasText } = benchmark.questions[row.question];
  return [
    element("b", { class: "question" }, name),
    skill && span("badge plain", skill),
    text
      ? element("p", { class: "text" }, text)
      : hasText && note("Its text is left out to keep this file small; the SQL gives it."),
    row.evidence && note(row.evidence),
  ];
}

function regionList(benchmark, pool, region, verb, advice) {
  const [id, title] = [`${region}-list`, capitalised(region)];
  if (!isKnown(pool.geometry.floor_share)) return emptyFigure(id, title, NEEDS_THREE_MODELS);
  const rows = pool.shares.filter((share) => share.region === region);
  const list = rows.length > 0 && pagedList(rows, (row) => questionEntry(benchmark, row), 5);
  return figure(id, title, list).say(
    rows.length
      ? `${verb} solves ${plural(rows.length, "question")}: ${advice}.`
      : `No question is on this pool's ${region}.`,
    querySql(
      benchmark,
      "question, skill, text",
      "pass_shares JOIN questions USING (benchmark, question)",
      { pool: pool.name, region },
      "question",
    ),
  );
}

const currentRows = (benchmark, table) =>
  benchmark.rows(table).filter((row) => isKnown(row.question));

function suspectList(benchmark) {
  if (!benchmark.rows("irt_questions").length)
    return emptyFigure("suspect-list", "Suspect", whyNoFit(benchmark, "irt"));
  const rows = currentRows(benchmark, "suspects");
  const list = rows.length > 0 && pagedList(rows, (row) => questionEntry(benchmark, row), 3);
  return figure("suspect-list", "Suspect", list).say(
    rows.length
      ? `Weaker models do better on ${plural(rows.length, "question")}: the answer key may be wrong.`
      : "On no question do weaker models do clearly better.",
    querySql(
      benchmark,
      "question, evidence, text",
      "review_list JOIN questions USING (benchmark, question)",
      { kind: "suspect" },
      "q_value, question",
    ),
  );
}

function irtFigure(benchmark) {
  const title = "Difficulty against discrimination";
  const fitted = currentRows(benchmark, "irt_questions");
  if (!fitted.length) return emptyFigure("irt", title, whyNoFit(benchmark, "irt"));
  const kinds = new Map(
    benchmark.rows("pass_shares", { pool: "all" }).map((share) => [share.question, share.region]),
  );
  for (const { question } of benchmark.rows("suspects")) kinds.set(question, "suspect");
  const step = Math.ceil(fitted.length / MOST_DOTS);
  const drawn = fitted.filter(
    (row, at) => at % step === 0 || kinds.get(row.question) === "suspect",
  );
  const markers = {
    other: ["pass", "circle"],
    floor: ["floor", "square"],
    ceiling: ["ceiling", "diamond"],
    suspect: ["purple", "x"],
  };
  const groupOf = (row) => (kinds.get(row.question) in markers ? kinds.get(row.question) : "other");
  const plot = chart("Each question's difficulty against its discrimination", 340).draw(() => ({
    traces: Object.entries(markers).map(([group, [kind, symbol]]) => {
      const rows = drawn.filter((row) => groupOf(row) === group);
      return {
        type: "scatter",
        mode: "markers",
        name: `${capitalised(group)} (${count(fitted.filter((row) => groupOf(row) === group).length)})`,
        x: column(rows, "difficulty"),
        y: column(rows, "discrimination"),
        customdata: column(rows, "question"),
        marker: {
          color: colour(kind),
          symbol,
          size: group === "other" ? 6 : 9,
          opacity: group === "other" ? 0.55 : 0.9,
        },
      };
    }),
    layout: {
      showlegend: true,
      xaxis: axis("Difficulty (log odds of failing)"),
      yaxis: axis("Discrimination", {
        zeroline: true,
        zerolinecolor: colour("muted"),
        rangemode: "tozero",
      }),
    },
    hover: ({ customdata, x, y }) => {
      const { name, text } = benchmark.questions[customdata];
      return [
        name,
        `Difficulty ${decimal(x, 2)}, discrimination ${decimal(y, 2)}`,
        capitalised(kinds.get(customdata)),
        text ?? "",
      ];
    },
  }));
  const slopes = column(fitted, "discrimination").sort((a, b) => a - b);
  const median = (slopes[(slopes.length - 1) >> 1] + slopes[slopes.length >> 1]) / 2;
  const nFalling = fitted.filter((row) => row.is_falling).length;
  const sampled =
    step > 1 && note(`Thinned: one question in ${step} is drawn, and every suspect one.`);
  return figure(
    "irt",
    title,
    plot,
    sampled,
    note(
      "High discrimination tells strong models from weak ones. Below zero, weaker models pass more often.",
    ),
  ).say(
    `The median discrimination is ${decimal(median, 1)}, and it is below zero for ${count(nFalling)} of ${plural(fitted.length, "question")}.`,
    querySql(
      benchmark,
      "question, difficulty, discrimination",
      "irt_questions",
      {},
      "discrimination",
    ),
  );
}

function condensingReading(rows) {
  const own = rows.filter((row) => row.method === "auto");
  const shown = own.findLast((row) => row.size <= 100) ?? own[0] ?? rows[0];
  const random = rows.find(
    (row) => row.method === "random" && row.size === shown.size && row !== shown,
  );
  const against = random ? `, against ${points(random.mae)} for random questions` : "";
  return `From ${plural(shown.size, "question")}, the ${shown.method} method misses the full score of ${plural(shown.n_held_out_models, "unseen model")} by ${points(shown.mae)} points on average${against}.`;
}

function condensingFigure(benchmark) {
  const title = "How few questions would do?";
  const backtests = benchmark.rows("backtests");
  if (!backtests.length)
    return emptyFigure("condensing", title, whyNoFit(benchmark, "condensed_sets"));
  const { choices } = benchmark;
  choices.split ??= (backtests.find((row) => row.is_headline) ?? backtests[0]).split;
  const splits = distinct(backtests, "split").map((split) => [split, SPLITS[split]]);
  const picker = selector("split", "Tested on", splits, choices.split, (split) => {
    choices.split = split;
    update();
  });
  const plot = chart("Error against size for each condensing method", 300);
  const isRough = backtests.some((row) => row.method === "disco" && !row.is_on_probabilities);
  const card = figure(
    "condensing",
    title,
    controls(picker),
    plot,
    note(
      isRough && "Without per-choice probabilities, disco is not the published method. ",
      "To make a set: ",
      code(commandLine("condense --size K --out FILE", benchmark.name)),
    ),
  );
  function update() {
    const rows = benchmark.rows("backtests", { split: choices.split });
    const methods = Object.keys(METHODS).filter((method) =>
      rows.some((row) => row.method === method),
    );
    plot.draw(() => ({
      traces: methods.map((method) => {
        const own = rows.filter((row) => row.method === method);
        const [kind, symbol] = METHODS[method];
        const errors = own.map((row) => 100 * row.mae);
        return {
          ...line(method, column(own, "size"), errors, kind, {
            width: method === "auto" ? 3.5 : 1.5,
          }),
          mode: "lines+markers",
          marker: { symbol, size: 8 },
          customdata: own,
        };
      }),
      layout: {
        showlegend: true,
        xaxis: axis("Questions in the set (log scale)", {
          type: "log",
          tickvals: distinct(rows, "size"),
        }),
        yaxis: axis("Mean error, in points", { rangemode: "tozero" }),
      },
      hover: ({ customdata: row }) => [
        `${row.method}, ${plural(row.size, "question")}`,
        `Mean error ${points(row.mae, 2)} points`,
        `Rank correlation ${decimal(row.spearman, 3)}`,
      ],
    }));
    card.say(
      condensingReading(rows),
      querySql(
        benchmark,
        "method, size, mae, spearman",
        "condensed_backtests",
        { split: choices.split },
        "method, size",
      ),
    );
  }
  update();
  return card;
}

function questionsTab(benchmark, rebuild) {
  if (!benchmark.outcomes) return emptyFigure("question-lists", "Questions", NEEDS_OUTCOMES);
  const pool = chosenPool(benchmark);
  const hasText = benchmark.questions.some((question) => question.has_text);
  const hint =
    !hasText &&
    note(
      withCode(
        "To read the questions here, load a `questions.csv` with `benchmark`, `question` and `text`.",
      ),
    );
  return [
    controls(poolSelector(benchmark, rebuild), hint),
    element(
      "div",
      { class: "cards thirds" },
      regionList(benchmark, pool, "floor", "No model", "too hard, broken or wrongly graded"),
      regionList(benchmark, pool, "ceiling", "Every model", "free points that rank nobody"),
      suspectList(benchmark),
    ),
    cards(irtFigure(benchmark), condensingFigure(benchmark)),
  ];
}
