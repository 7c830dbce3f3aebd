const HUES = {
  generate: INK, area: ACCENT, delay: "#d9731a", power: "#17935c", rewrite: "#9666cc", elaborate: "#c2477e",
};
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function curves(kind) {
  const traces = Object.entries(overview.curves[kind]).map(([task, points]) => ({
    name: task,
    x: Object.keys(points).map(Number),
    y: Object.values(points),
    mode: "lines+markers",
    line: { color: HUES[task.split("-").at(-1)], width: 2, dash: task.startsWith("design") ? "dot" : "solid" },
    marker: { size: 5 },
    cliponaxis: false,
    hovertemplate: `${task}: ${kind}@%{x} = %{y:.3f}<extra></extra>`,
  }));
  traces.sort((a, b) => overview.tasks.indexOf(a.name) - overview.tasks.indexOf(b.name));
  const most = Math.max(...traces.flatMap((trace) => trace.x));
  plot(byId(`${kind}-curves`), traces, {
    xaxis: { title: { text: "k", standoff: 4 }, dtick: most <= 12 ? 1 : undefined, showgrid: false },
    yaxis: kind === "gain" ? { rangemode: "tozero" } : { range: [0, 1.02] },
    legend: { font: { size: 11 } },
  });
}

function turnCurves() {
  const dashes = { pass: "solid", eff: "dash", gain: "dot" };
  const traces = overview.byTurn.filter(([group]) => group !== "creativity").map(([task, name, values]) => ({
    name: `${task}.${name}`,
    x: values.map((_, turn) => turn + 1),
    y: values,
    mode: "lines+markers",
    line: { color: HUES[task.split("-").at(-1)], width: 2, dash: dashes[name.split("@")[0]] },
    marker: { size: 7, symbol: task.startsWith("design") ? "circle-open" : "circle" },
    cliponaxis: false,
    hovertemplate: `${task}.${name} after turn %{x}: %{y:.3f}<extra></extra>`,
  }));
  plot(byId("turn-curves"), traces, {
    xaxis: { title: { text: "turns", standoff: 4 }, dtick: traces[0]?.x.length <= 12 ? 1 : undefined, showgrid: false },
    yaxis: { range: [0, 1.02] },
    legend: { font: { size: 11 } },
    showlegend: true,
  });
}

/** Draws the shapes that have every corner: a missing score must not look like a zero. */
function radar(id, corners, shapes) {
  const whole = shapes.filter((shape) => shape.scores.every((score) => score?.value != null));
  if (!whole.length) return byId(id).closest("section").remove();
  const traces = whole.map(({ name, scores, colour, dash }) => ({
    type: "scatterpolar",
    name,
    r: [...scores, scores[0]].map((score) => score.value),
    theta: [...corners, corners[0]],
    mode: "lines+markers",
    marker: { size: 5 },
    fill: dash ? "none" : "toself",
    fillcolor: `${colour}22`,
    line: { color: colour, width: 2, dash },
    hovertemplate: `${name}: %{theta} %{r:.3f}<extra></extra>`,
  }));
  plot(byId(id), traces, {
    margin: { l: 78, r: 78, t: 26, b: 26, autoexpand: false },
    dragmode: false,
    legend: { x: 0.85, y: 1.08, font: { size: 11 }, bgcolor: "#fff0" },
    polar: {
      bgcolor: "#0000",
      gridshape: "linear",
      radialaxis: {
        range: [0, 1], tickvals: [0.25, 0.5, 0.75, 1], showticklabels: false,
        angle: 90, ticks: "", showline: false, gridcolor: LINE,
      },
      angularaxis: {
        rotation: 90, direction: "clockwise", ticks: "outside", ticklen: 4, tickcolor: "#0000",
        linecolor: QUIET, gridcolor: LINE,
      },
    },
  });
}

function radars() {
  const { scores, baseline, k } = overview;
  const effs = (family) => METRICS.map((metric) => scores[`${family}-${metric}`]?.[`eff@${k[0]}`]);
  const untouched = METRICS.map((metric) => baseline[`optimize-${metric}`] ?? baseline[`design-${metric}`]);
  const creative = ["fluency", "flexibility", "originality", "elaboration"];
  radar("eff-radar", METRICS, [
    { name: "design", scores: effs("design"), colour: ACCENT },
    { name: "optimize", scores: effs("optimize"), colour: HUES.delay },
    { name: "baseline", scores: untouched, colour: QUIET, dash: "dot" },
  ]);
  radar("creativity-radar", creative, [
    { name: "creativity", scores: creative.map((name) => scores.creativity?.[name]), colour: HUES.rewrite },
  ]);
}

function bars(id, names, traces, xaxis) {
  byId(id).style.height = `${40 + 26 * names.length}px`;
  const y = names.map((_, row) => row);
  plot(byId(id), traces.map((trace) => ({ type: "bar", orientation: "h", y, ...trace })), {
    barmode: "stack",
    bargap: 0.3,
    showlegend: false,
    margin: { l: 110, r: 40, t: 4, b: 8 },
    xaxis,
    yaxis: { tickvals: y, ticktext: names.map(label), autorange: "reversed", showgrid: false, ticklabelstandoff: 6 },
  });
}

function failures() {
  const total = (status) => sum(overview.statuses.task.map(([, counts]) => counts[status] ?? 0));
  const seen = FAILURES.filter(total).sort((a, b) => total(b) - total(a));
  if (!seen.length) {
    return byId("failures").replaceChildren(element("h2", {}, "Failures"), "No judged sample failed.");
  }
  const judged = (counts) => sum(["pass", ...seen].map((status) => counts[status] ?? 0));
  const share = (counts, status) => (counts[status] ?? 0) / judged(counts);
  const orders = {
    task: ([name]) => overview.tasks.indexOf(name),
    difficulty: ([name]) => difficultyRank(name),
    topic: ([, counts]) => share(counts, "pass"),
  };
  for (const [kind, order] of Object.entries(orders)) {
    const groups = overview.statuses[kind].filter(([, counts]) => judged(counts));
    groups.sort((a, b) => order(a) - order(b));
    if (groups.length < (kind === "task" ? 2 : 1)) {
      byId(`by-${kind}`).parentElement.remove();
      continue;
    }
    const traces = seen.map((status) => ({
      x: groups.map(([, counts]) => share(counts, status)),
      customdata: groups.map(([, counts]) => `${counts[status] ?? 0} of ${judged(counts)}`),
      marker: { color: STATUSES[status] },
      hovertemplate: `${status}: %{customdata}<extra></extra>`,
    }));
    bars(`by-${kind}`, groups.map(([name]) => name), traces, { range: [0, 1], tickformat: ".0%" });
  }
  const counts = seen.map(total);
  const marker = { color: seen.map((status) => STATUSES[status]) };
  const text = counts.map((count) => count.toLocaleString("en"));
  const trace = { x: counts, text, marker, textposition: "outside", cliponaxis: false, hoverinfo: "skip" };
  bars("by-status", seen, [trace], { visible: false });
}

function difficultyRank(name) {
  return ["easy", "medium", "hard", "composed", name].indexOf(name);
}

/** Orange to blue, which colour-blind readers can tell apart. */
function heatColour(value) {
  const [end, strength] = value < 0.5 ? ["heat-low", 1 - 2 * value] : ["heat-high", 2 * value - 1];
  return `color-mix(in srgb, var(--${end}) ${Math.round(100 * strength)}%, var(--heat-middle))`;
}

function problemLink(problem, task) {
  return link({ problem: problem.id, task, open: "" });
}

function heatCell(problem, task) {
  const cell = problem.cells[task];
  if (!cell) return element("td", {});
  const anchor = element("a", { href: problemLink(problem, task), title: `${problem.id}[${task}]` });
  const byCorrect = byId("measure").value === "correct";
  const value = byCorrect ? cell.correct / cell.judged : cell.eff;
  if (cell.leftOut || !cell.judged || value === null) {
    anchor.className = "unscored";
    anchor.append(cell.leftOut ? "broken" : cell.complete ? "n/a" : "error");
  } else {
    anchor.style.background = heatColour(value);
    anchor.append(byCorrect ? `${cell.correct}/${cell.judged}` : value.toFixed(2), cell.complete ? "" : "*");
    if (!cell.complete) anchor.title += ": some samples were not judged";
  }
  return element("td", {}, anchor);
}

function heatTable(title, problems, shownTasks) {
  const tasks = shownTasks.filter((task) => problems.some((problem) => task in problem.cells));
  const heads = tasks.map((task) => element("th", { innerText: task.replace("-", "\n") }));
  const rows = problems.map((problem) => {
    const anchor = element("a", { href: problemLink(problem, ""), title: problem.id }, problem.id);
    return element("tr", {}, element("th", {}, anchor), tasks.map((task) => heatCell(problem, task)));
  });
  const head = element("thead", {}, element("tr", {}, element("th", {}, title), heads));
  return element("table", {}, head, element("tbody", {}, rows));
}

function heatMap() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const tasks = overview.tasks.filter((task) => byId("measure").value === "correct" || task in overview.baseline);
  const problems = overview.problems.filter((problem) => {
    const text = [problem.id, problem.difficulty, ...problem.topics].join(" ").toLowerCase();
    const cells = tasks.map((task) => problem.cells[task]).filter(Boolean);
    const wanted = (cell) => !byId("unsolved").checked || (cell.judged && !cell.correct);
    return words.every((word) => text.includes(word)) && cells.some(wanted);
  });
  const levels = [...new Set(problems.map((problem) => problem.difficulty))];
  levels.sort((a, b) => difficultyRank(a) - difficultyRank(b));
  const tables = levels.flatMap((level) => {
    const own = problems.filter((problem) => problem.difficulty === level);
    // A suite without difficulties would otherwise be one long, narrow list.
    const height = Math.max(12, Math.ceil(own.length / (level ? 1 : tasks.length > 1 ? 3 : 4)));
    return Array.from({ length: Math.ceil(own.length / height) }, (_, column) =>
      heatTable(level, own.slice(column * height, (column + 1) * height), tasks),
    );
  });
  byId("heat").replaceChildren(...(tables.length ? tables : ["No problem matches."]));
}

function restoreFilters() {
  const { filter = "", show, unsolved } = state();
  byId("search").value = filter;
  byId("measure").value = show === "eff" && byId("measure").length > 1 ? show : "correct";
  byId("unsolved").checked = Boolean(unsolved);
  heatMap();
}

document.querySelector(".ramp i").style.background = `linear-gradient(90deg, ${[0, 0.5, 1].map(heatColour)})`;
document.querySelector(".controls").addEventListener("input", () => {
  const show = byId("measure").value;
  remember({ filter: byId("search").value, show: show !== "correct" && show, unsolved: byId("unsolved").checked });
  heatMap();
});
window.addEventListener("hashchange", restoreFilters);
restoreFilters();
for (const anchor of document.querySelectorAll("header nav a")) {
  anchor.onclick = (event) => {
    event.preventDefault(); // or its target would replace the filters in the URL
    document.querySelector(anchor.hash).scrollIntoView();
  };
}
Object.keys(overview.curves).filter((kind) => byId(`${kind}-curves`)).forEach(curves);
if (byId("turn-curves")) turnCurves();
radars();
failures();
