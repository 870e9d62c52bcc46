// Each gate's verdict, as a forest plot: a row for each benchmark, and one for them all.

import {
  benchmarkLink,
  controls,
  element,
  figure,
  legend,
  note,
  pageTitle,
  span,
  stack,
  withCode,
} from "../core/elements.js";
import { pagedTable, pager, track, trackScale } from "../core/lists.js";
import { extent, isKnown } from "../core/numbers.js";
import { searchBox } from "../core/search.js";
import { percent, plural, selectSql, signedPoints } from "../core/text.js";

const VERDICT_CHIPS = { fail: "critical", inconclusive: "warning", pass: "passed" };

function forestColumns(gate, rows) {
  const ends = rows.flatMap((row) => [row.ci_low, row.ci_high, row.difference]);
  const reach = 1.1 * Math.max(0.01, gate.margin, ...extent(ends).map(Math.abs));
  const place = (value) => (isKnown(value) ? 0.5 + value / (2 * reach) : null);
  const rules = [
    [0.5, "zero"],
    [place(-gate.margin), "margin"],
  ];
  const interval = (row) =>
    isKnown(row.ci_low)
      ? `${signedPoints(row.ci_low)} to ${signedPoints(row.ci_high)}`
      : "no interval";
  const describe = (row) => [
    `${percent(row.candidate_score)} against ${percent(row.baseline_score)}`,
    `weight ${percent(row.weight, 0)}`,
    row.method === "unpaired" && "unpaired",
  ];
  return [
    {
      label: "Benchmark",
      kind: "model",
      cell: (row) =>
        row.benchmark
          ? [
              benchmarkLink(row.benchmark, "leaderboard"),
              row.is_worse && [" ", span("chip critical", "worse")],
              span("under", describe(row).filter(Boolean).join(" · ")),
            ]
          : element("b", {}, gate.suite ? `The suite ${gate.suite}` : "All benchmarks"),
    },
    {
      label: "Difference",
      heading: trackScale("← worse", "0", "better →"),
      kind: "range forest",
      cell: (row) =>
        track(place(row.ci_low), place(row.ci_high), place(row.difference), {
          kind: row.is_worse ? "floor" : "",
          rules,
          tip: [
            row.benchmark ?? "All benchmarks",
            `${signedPoints(row.difference)} points`,
            `95% interval: ${interval(row)}`,
          ],
        }),
    },
    {
      label: "Points",
      kind: "number",
      cell: (row) => [element("b", {}, signedPoints(row.difference)), span("under", interval(row))],
    },
  ];
}

function gateFigure(gate, at, across) {
  const { candidate, baseline, verdict } = gate;
  const rows = [
    { ...gate, rowKind: "total" },
    ...across("gate_benchmarks", { gate: gate.gate, candidate }),
  ];
  const title = [
    span(`chip ${VERDICT_CHIPS[verdict]}`, verdict),
    `${candidate} against ${baseline}`,
  ];
  const forest = () => {
    const table = pagedTable(`forest-${at}`, forestColumns(gate, rows), 30, "spread").show(rows);
    const key = legend(
      ["pass stroke", "95% interval"],
      [
        "floor dashed",
        `The margin: a fall of ${plural(Number((100 * gate.margin).toFixed(3)), "point")}`,
      ],
    );
    const unpaired =
      rows.some((row) => row.method === "unpaired") &&
      note("An unpaired benchmark has only stated scores, which makes its interval wider.");
    return [key, table, unpaired];
  };
  return figure(`gate-${at}`, title, isKnown(gate.difference) && forest()).say(
    withCode(gate.message),
    selectSql(
      "benchmark, method, weight, difference, ci_low, ci_high, is_worse",
      "gate_benchmarks",
      { gate: String(gate.gate), candidate },
      "difference, benchmark",
    ),
  );
}

export function gatesPage(across) {
  const gates = across("gates");
  const list = stack();
  const pages = pager(list, (gate) => gateFigure(gate, gates.indexOf(gate), across), 5);
  const search = searchBox("search", "Find a candidate", (matches) =>
    pages.show(gates.filter((gate) => matches(`${gate.candidate}\n${gate.verdict}`))),
  );
  return [
    pageTitle("Gates", note("The worst verdict comes first.")),
    stack(controls(search), list, pages),
  ];
}
