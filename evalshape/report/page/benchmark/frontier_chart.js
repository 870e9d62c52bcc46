// Drawing the frontier.

import { axis, colour, dots, shareAxis } from "../core/charts.js";
import { column, isKnown } from "../core/numbers.js";
import { amount, capitalised, count, percent } from "../core/text.js";

export function frontierChart(
  { entrants, affordable, picked, limit, axisName, better, range },
  width,
  onPick,
) {
  const marks = (members, marker) => dots(members, "value", "score", marker);
  const ring = (members, symbol, kind, size) => ({
    ...marks(members.filter(Boolean), { symbol, size, color: colour(kind), line: { width: 2 } }),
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
    x0: values.at(better === "more" ? -1 : 0),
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
        ...marks(frontier),
        mode: "lines",
        line: { color: colour("pass"), shape: "hv", width: 2, simplify: false },
        hoverinfo: "skip",
      },
      marks(entrants, {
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
        `${capitalised(axisName)}${isLog ? " (log scale)" : ""}: ${better} is better`,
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
      const { name, score, rank, value, on_frontier: isOn, frontier_chance: chance } = customdata;
      const steadiness = isKnown(chance) ? [`On it in ${percent(chance, 0)} of resamplings`] : [];
      return [
        name,
        `${percent(score)}, rank ${count(rank)}`,
        `${capitalised(axisName)} ${amount(value)}`,
        isOn ? "On the frontier" : "Off the frontier",
        ...steadiness,
      ];
    },
    click: ({ customdata }) => onPick(customdata.name),
  };
}
