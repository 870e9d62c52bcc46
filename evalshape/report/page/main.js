// Links, tabs and the colour scheme. An address is #BENCHMARK/TAB.

const TABS = [
  ["map", "Map", mapTab],
  ["shape", "Shape", shapeTab],
  ["leaderboard", "Leaderboard", leaderboardTab],
  ["frontier", "Frontier", frontierTab],
  ["questions", "Questions", questionsTab],
];

const view = document.getElementById("view");
const jump = document.getElementById("jump");
let shownBenchmark = null;

function replaceContent(holder, ...content) {
  hideTooltip();
  for (const old of holder.querySelectorAll(".js-plotly-plot")) chartLibrary().purge(old);
  fill(holder, content);
  allCharts().forEach((each) => each.fit());
}

function showTab(benchmark, wanted) {
  const usual = benchmark.outcomes ? TABS[0] : TABS[2];
  const [id, , build] = TABS.find(([each]) => each === wanted) ?? usual;
  for (const link of view.querySelectorAll(".tabs a"))
    link.setAttribute("aria-current", link.dataset.tab === id);
  const panel = document.getElementById("panel");
  const rebuild = () => {
    const focused = document.activeElement.id;
    replaceContent(panel, build(benchmark, rebuild));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  };
  rebuild();
}

function benchmarkPage(benchmark) {
  const links = TABS.map(([id, label]) =>
    element("a", { href: linkTo(benchmark.name, id), "data-tab": id }, label),
  );
  return [
    benchmarkSummary(benchmark),
    element("nav", { class: "tabs", "aria-label": "Views of this benchmark" }, links),
    element("div", { id: "panel" }),
  ];
}

function decoded(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

async function followAddress() {
  const address = location.hash;
  const [name, tab] = address.slice(1).split("/");
  const position = overview.benchmarks.findIndex((row) => row.benchmark === decoded(name));
  view.setAttribute("aria-busy", true);
  const benchmark = position < 0 ? null : await openBenchmark(position);
  if (address !== location.hash) return;
  if (!benchmark || benchmark !== shownBenchmark) {
    const hadFocus = view.contains(document.activeElement);
    const unknown =
      name &&
      !benchmark &&
      element("p", { class: "banner" }, "This report has no benchmark at that link.");
    replaceContent(view, unknown || null, benchmark ? benchmarkPage(benchmark) : overviewPage());
    document.title = benchmark ? `${benchmark.name} · evalshape report` : "evalshape report";
    jump.selectedIndex = position + 1;
    if (hadFocus) view.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  shownBenchmark = benchmark;
  view.dataset.address = address;
  view.setAttribute("aria-busy", false);
  if (benchmark) showTab(benchmark, tab);
}

function setDark(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  document.getElementById("theme").setAttribute("aria-pressed", isDark);
  allCharts().forEach((each) => each.paint());
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
document
  .getElementById("theme")
  .addEventListener("click", () => setDark(document.documentElement.dataset.theme !== "dark"));
for (const { benchmark } of overview.benchmarks)
  jump.append(element("option", { value: benchmark }, benchmark));
jump.addEventListener("change", () => (location.hash = linkTo(jump.value)));
addEventListener("hashchange", followAddress);
addEventListener("unhandledrejection", ({ reason }) => {
  const message = `This view could not be drawn (${reason}). The report needs a recent browser.`;
  view.prepend(element("p", { class: "banner", role: "alert" }, message));
});
addEventListener("scroll", hideTooltip);
new ResizeObserver(() =>
  requestAnimationFrame(() => allCharts().forEach((each) => each.fit())),
).observe(view);
setDark(prefersDark.matches);
followAddress();
