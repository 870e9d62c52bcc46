// Numbers and names as words.

const isKnown = (value) => value !== null && value !== undefined && !Number.isNaN(value);

const count = (n) => n.toLocaleString("en-US");

const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** The middle goes, as names tend to differ at their ends. */
function shortened(text, most) {
  const letters = [...text];
  const nKept = Math.floor((most - 1) / 2);
  if (letters.length > most) letters.splice(nKept, letters.length - 2 * nKept, "…");
  return letters.join("");
}

/** "0.0%" and "100.0%" mean none and all, so a share that is only near them says so. */
function percent(share, digits = 1) {
  if (!isKnown(share)) return "unknown";
  const shown = Number((100 * share).toFixed(digits));
  const step = 10 ** -digits;
  if (shown === 0 && share > 0) return `<${step.toFixed(digits)}%`;
  if (shown === 100 && share < 1) return `>${(100 - step).toFixed(digits)}%`;
  return `${shown.toFixed(digits)}%`;
}

const decimal = (value, digits) =>
  isKnown(value) ? value.toFixed(digits).replace("-", "−") : "unknown";

const points = (difference, digits = 1) => decimal(100 * difference, digits);

const amount = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 6 });

/** Rounded outwards, so that what is shown still holds. */
function boundsText(low, high) {
  const shown = (tenths) => `${(tenths / 10).toFixed(1)}%`;
  return `${shown(Math.max(0, Math.floor(1000 * low + 1e-6)))} to ${shown(Math.abs(Math.ceil(1000 * high - 1e-6)))}`;
}

const moment = (timestamp) => `${timestamp.slice(0, 10)} ${timestamp.slice(11, 16)} UTC`;

const month = (date) =>
  new Date(date).toLocaleDateString("en-US", { month: "long", year: "numeric", timeZone: "UTC" });

const literal = (text) => `'${text.replaceAll("'", "''")}'`;

const shellWord = (text) =>
  /^[\w./:@+=,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function commandLine(name, ...names) {
  const guard = names.some((each) => each.startsWith("-")) ? ["--"] : [];
  return ["evalshape", name, ...guard, ...names.map(shellWord)].join(" ");
}

/** A query on one benchmark's rows. `equal` gives the other columns to match. */
function querySql(benchmark, columns, table, equal, order) {
  const conditions = Object.entries({ benchmark: benchmark.name, ...equal }).map(
    ([column, value]) => `${column} = ${literal(value)}`,
  );
  return `SELECT ${columns}\nFROM ${table}\nWHERE ${conditions.join(" AND ")}\nORDER BY ${order}`;
}
