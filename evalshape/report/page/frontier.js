// The frontier of score against cost.

const NEEDS_COSTS =
  "No complete model has a cost. Load a `models.csv` with the columns `benchmark`, `model` and `cost` to see which models are worth their price.";

/** The models that have a value on the chosen axis, best first and then cheapest first. */
function entrantsOf(benchmark, rule, axisName) {
  const valueOf = new Map(
    benchmark.rows("axes", { axis: axisName }).map((row) => [row.model, row.value]),
  );
  const standingOf = new Map(
    benchmark.rows("frontiers", { rule, axis: axisName }).map((row) => [row.model, row]),
  );
  return benchmark
    .rows("weighted_scores", { rule })
    .filter((row) => valueOf.has(row.model))
    .map((row) => ({
      ...standingOf.get(row.model),
      ...row,
      name: benchmark.models[row.model].name,
      value: valueOf.get(row.model),
    }))
    .sort((a, b) => a.rank - b.rank || a.value - b.value);
}

// By rank, which knows the ties that rounded scores would blur.
const dominatorsOf = (entrant, entrants) =>
  entrants.filter(
    (other) =>
      other.rank <= entrant.rank &&
      other.value <= entrant.value &&
      (other.rank < entrant.rank || other.value < entrant.value),
  );

function frontierChart({ entrants, affordable, picked, limit, axisName, range }, width, onPick) {
  const dots = (members, marker = {}) => ({
    type: "scatter",
    mode: "markers",
    ids: column(members, "model").map(String),
    x: column(members, "value"),
    y: column(members, "score"),
    customdata: column(members, "model"),
    marker,
  });
  const ring = (members, symbol, kind, size) => ({
    ...dots(members.filter(Boolean), { symbol, size, color: colour(kind), line: { width: 2 } }),
    hoverinfo: "skip",
  });
  const frontier = entrants.filter((entrant) => entrant.on_frontier).reverse();
  const values = column(entrants, "value").sort((a, b) => a - b);
  const isLog = values[0] > 0 && values.at(-1) > 20 * values[0];
  const isInView = isKnown(limit) && limit >= values[0] && limit <= values.at(-1);
  const limitLine = {
    type: "line",
    x0: limit,
    x1: limit,
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { color: colour("floor"), dash: "dash", width: 2 },
  };
  const betterCorner = {
    type: "rect",
    layer: "below",
    x0: values[0],
    x1: picked?.value,
    y0: picked?.score,
    y1: range[1],
    fillcolor: colour("green"),
    opacity: 0.18,
    line: { width: 0 },
  };
  const small = entrants.length > 300;
  const either = (on, off) => entrants.map((entrant) => (entrant.on_frontier ? on : off));
  return {
    traces: [
      {
        ...dots(frontier),
        mode: "lines",
        line: { color: colour("pass"), shape: "hv", width: 2, simplify: false },
        hoverinfo: "skip",
      },
      dots(entrants, {
        color: either(colour("pass"), colour("thin")),
        size: either(11, small ? 4 : 8),
        symbol: either("diamond", "circle"),
        opacity: 1,
        line: { width: 0 },
      }),
      ring([picked], "square-open", "text", 20),
      ring([affordable], "star-open", "floor", 26),
    ],
    layout: {
      showlegend: false,
      xaxis: axis(
        `${capitalised(axisName)}${isLog ? " (log scale)" : ""}: less is better`,
        isLog
          ? {
              type: "log",
              dtick: values.at(-1) > 300 * values[0] || width < 500 ? 1 : "D2",
              minorloglabels: "complete",
            }
          : { type: "linear" },
      ),
      yaxis: shareAxis("Weighted score", { range }),
      shapes: [isInView && limitLine, picked && betterCorner].filter(Boolean),
    },
    hover: ({ customdata }) => {
      const {
        name,
        score,
        rank,
        value,
        on_frontier: isOn,
        frontier_chance: chance,
      } = entrants.find((entrant) => entrant.model === customdata);
      const steadiness = isKnown(chance) ? [`On it in ${percent(chance, 0)} of resamplings`] : [];
      return [
        name,
        `${percent(score)}, rank ${count(rank)}`,
        `${capitalised(axisName)} ${amount(value)}`,
        isOn ? "On the frontier" : "Off the frontier",
        ...steadiness,
      ];
    },
    click: ({ customdata }) => onPick(customdata),
  };
}

const entrantText = ({ name, score, value }, axisName) =>
  `${name} (${percent(score)}, ${axisName} ${amount(value)})`;

function affordableText({ limit, affordable, axisName }) {
  if (!isKnown(limit)) return `Set a ${axisName} limit to mark the best model within it.`;
  return affordable
    ? `Best within the limit: ${entrantText(affordable, axisName)}.`
    : `No model is known to have a ${axisName} of ${amount(limit)} or less.`;
}

function dominanceText({ picked, dominators, axisName }) {
  if (!picked) return note("Select a model, here or in the chart, to see what dominates it.");
  const name = entrantText(picked, axisName);
  if (!dominators.length)
    return element("p", {}, `Nothing dominates ${name}: it is on the frontier.`);
  return [
    element(
      "p",
      {},
      `${name} is dominated by ${plural(dominators.length, "model")}, as good or better on both counts:`,
    ),
    pagedList(dominators, (entrant) => entrantText(entrant, axisName), 5),
  ];
}

function frontierFigure(benchmark, rebuild) {
  const { choices } = benchmark;
  const axes = distinct(benchmark.rows("axes"), "axis").sort(
    (a, b) => (b === "cost") - (a === "cost"),
  );
  if (!axes.length) return emptyFigure("frontier", "Frontier", NEEDS_COSTS);
  const axisName = (choices.axis ??= axes[0]);
  const known = benchmark.rows("axes", { axis: axisName });
  // One range for all rules, so that it is the models that move.
  const entered = new Set(column(known, "model"));
  const scores = column(
    benchmark.rows("weighted_scores").filter((row) => entered.has(row.model)),
    "score",
  ).sort((a, b) => a - b);
  const padding = 0.02 + 0.05 * (scores.at(-1) - scores[0]);
  const range = [Math.max(-0.03, scores[0] - padding), Math.min(1.04, scores.at(-1) + padding)];

  const choose = (changes, refresh = update) => {
    Object.assign(choices, changes);
    refresh();
  };
  const limitBox = element("input", {
    id: "limit",
    type: "number",
    step: "any",
    placeholder: "none",
    value: choices.limit,
    oninput: () => choose({ limit: limitBox.valueAsNumber }),
  });
  const options = [
    [null, "None"],
    ...known.map(({ model }) => [model, benchmark.models[model].name]),
  ];
  const picker = selector("picked", "Model", options, choices.picked, (picked) =>
    choose({ picked }),
  );
  const axisPicker =
    axes.length > 1 &&
    selector(
      "axis",
      "Against",
      axes.map((name) => [name, name]),
      axisName,
      (next) => choose({ axis: next, limit: null, picked: null }, rebuild),
    );
  const plot = chart("Score against cost, with the Pareto frontier", 380);
  const [best, dominance] = ["affordable", "dominance"].map((id) =>
    element("div", { id, class: "answer", "aria-live": "polite" }),
  );
  const nUnknown = benchmark.rows("weighted_scores", { rule: "equal" }).length - known.length;
  const card = figure(
    "frontier",
    "Frontier",
    controls(axisPicker, labelled(`${capitalised(axisName)} limit`, limitBox), picker),
    legend(
      ["pass diamond", "On the frontier"],
      ["thin dot", "Dominated"],
      ["star", "Best within the limit"],
      ["square", "Selected"],
      ["shade", "Dominates it"],
    ),
    plot,
    best,
    dominance,
    nUnknown > 0 &&
      note(
        `Left out: ${plural(nUnknown, "model")} with no known ${axisName}. Unknown is not zero.`,
      ),
    !axes.includes("cost") && note(withCode(NEEDS_COSTS)),
  );
  function update() {
    const { rule, limit } = choices;
    const entrants = entrantsOf(benchmark, rule, axisName);
    const picked = entrants.find((entrant) => entrant.model === choices.picked);
    const affordable = isKnown(limit) ? entrants.find((entrant) => entrant.value <= limit) : null;
    const state = {
      entrants,
      affordable,
      picked,
      dominators: picked ? dominatorsOf(picked, entrants) : [],
      limit,
      axisName,
      range,
    };
    picker.lastChild.selectedIndex = Math.max(
      0,
      options.findIndex(([model]) => model === choices.picked),
    );
    plot.draw((width) => frontierChart(state, width, (model) => choose({ picked: model })));
    fill(best, element("p", { class: isKnown(limit) ? null : "note" }, affordableText(state)));
    fill(dominance, dominanceText(state));
    const nOn = entrants.filter((entrant) => entrant.on_frontier).length;
    card.say(
      `Under the ${rule} rule, ${count(nOn)} of ${plural(entrants.length, "model")} ${nOn === 1 ? "is" : "are"} on the frontier; any other is matched or beaten at the same ${axisName} or less.`,
      querySql(
        benchmark,
        "model, score, value, on_frontier, frontier_chance, dominated_by",
        "frontiers",
        { rule, axis: axisName },
        "score DESC, value",
      ),
    );
  }
  return Object.assign(card, { update });
}
