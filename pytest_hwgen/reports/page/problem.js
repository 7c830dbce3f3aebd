const dialog = byId("problem");
const EVIDENCE = { proved: "proved", searched: "searched", bench: "bench only" };
const figure = (value) => String(Number(value.toPrecision(5)));
const titled = (metric, name = metric) => ({ text: `${name} (${overview.units[metric]})`, standoff: 8 });

function verticalLine(x, text) {
  const line = { color: QUIET, width: 1, dash: "dot" };
  return {
    shapes: { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line, layer: "below" },
    annotations: { x, yref: "paper", y: 1, yanchor: "bottom", text, showarrow: false },
  };
}

/** Samples and references on two axes. Those that land on one point share a marker. */
function scatter(target, { samples, references, lines, xaxis, yaxis }) {
  const trace = (points, name, marker) => {
    const same = (a) => (b) => a.x === b.x && a.y === b.y;
    const firsts = points.filter((point) => points.find(same(point)) === point);
    const spots = firsts.map((first) => points.filter(same(first)));
    return {
      name,
      marker,
      x: spots.map(([{ x }]) => x),
      y: spots.map(([{ y }]) => y),
      text: spots.map((spot) => label(spot.map((point) => point.name).join(", "))),
      mode: "markers",
      cliponaxis: false,
      hovertemplate: "%{text}: %{x:.5~g}, %{y:.5~g}<extra></extra>",
    };
  };
  // References often lie close together, so each has its own shape and no label beside it.
  const outline = (name) => {
    const symbol = { area: "square", delay: "diamond", power: "triangle-up" }[name] ?? "circle";
    return { symbol: `${symbol}-open`, size: 15, color: HUES[name] ?? QUIET, line: { width: 2 } };
  };
  const traces = [
    ...references.map((point) => trace([point], `${label(point.name)} design`, outline(point.name))),
    trace(samples, "correct samples", { size: 8, color: INK, opacity: 0.75 }),
  ];
  plot(target, traces, {
    xaxis,
    yaxis,
    margin: { l: 8, r: 8, t: 26, b: 8 },
    showlegend: true,
    shapes: lines.map((line) => line.shapes),
    annotations: lines.map((line) => line.annotations),
  });
}

function costPlot(item, task) {
  const metric = METRICS.find((name) => task.endsWith(name));
  if (!metric) return null;
  const other = metric === "area" ? "delay" : "area";
  const points = (entries) => entries
    .map(([name, figures]) => ({ name, x: figures.scored ?? figures[metric], y: figures[other] }))
    .filter(({ x, y }) => x != null && y != null);
  const references = points(Object.entries(item.references));
  const { scale } = item;
  return references.length && {
    references,
    samples: points(item.samples.map((sample) => [`#${sample.index}`, sample])),
    lines: scale ? [verticalLine(scale.reference, "R: e = 1"), verticalLine(scale.threshold, "T: e = 0")] : [],
    xaxis: { title: titled(metric, metric === "delay" ? "time for each result" : metric) },
    yaxis: { title: titled(other) },
  };
}

function similarityPlot(item) {
  const known = item.samples.filter((sample) => sample.similarity != null);
  return known.length && {
    references: [{ name: "baseline", x: 1, y: -1 }],
    samples: known.map(({ index, similarity }) => ({ name: `#${index}`, x: similarity, y: index })),
    lines: [verticalLine(0, "below 0: another architecture")],
    xaxis: { title: { text: "similarity to the baseline", standoff: 8 }, range: [-1.05, 1.1] },
    yaxis: { title: { text: "sample" }, autorange: "reversed", tickvals: known.map(({ index }) => index) },
  };
}

function runFolder() {
  if (location.protocol !== "file:") return "RUN";
  const path = decodeURIComponent(location.pathname.replace(/\/[^/]*$/, ""));
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

function sampleFacts(sample) {
  const measured = METRICS.filter((metric) => metric in sample);
  const passed = sample.status === "pass";
  return [
    passed ? EVIDENCE[sample.evidence] : sample.passed_bench && "caught only by the search",
    sample.passed_bench && sample.cycles_checked && `${sample.cycles_checked.toLocaleString("en")} cycles checked`,
    passed && "e" in sample && `e = ${sample.e.toFixed(3)}`,
    passed && "g" in sample && `gain ${sample.g.toFixed(3)}`,
    ...measured.map((metric) => `${figure(sample[metric])} ${overview.units[metric]}`),
    "latency" in sample && `latency ${sample.latency}`,
    sample.interval > 1 && `interval ${sample.interval}`,
    "similarity" in sample && `similarity ${sample.similarity.toFixed(2)}`,
    sample.design_hash && `design ${sample.design_hash.slice(0, 6)}`,
    "uses_given" in sample && `${sample.uses_given ? "uses" : "does not use"} the given modules`,
    !sample.passed_bench && sample.checks_passed && `${Math.floor(1000 * sample.checks_passed) / 10}% of checks held`,
    sample.via_netlist && "judged through its netlist",
    sample.completion_tokens && `${sample.completion_tokens.toLocaleString("en")} completion tokens`,
    "cost" in sample && `cost ${figure(sample.cost)}`,
  ].filter(Boolean).join(" · ");
}

function folded(title, text) {
  return element("details", {}, element("summary", {}, title), element("pre", {}, text));
}

function verdictView(title, sample, aside = "") {
  const badge = (text, colour) => element("span", { className: "badge", style: `background: ${colour}` }, text);
  const messages = [
    sample.copied && `This is the problem's own ${sample.copied} design, which the model was not shown.`,
    sample.message, sample.search_note, sample.synthesis_note, sample.similarity_note, sample.turn_note,
  ];
  return element(
    "summary",
    {},
    element("b", {}, title),
    badge(sample.status, STATUSES[sample.status]),
    sample.copied && badge("copied", STATUSES.forbidden),
    element("small", {}, [aside, sampleFacts(sample)].filter(Boolean).join(" · ")),
    messages.filter(Boolean).map((message) => element("span", { className: "message" }, message)),
  );
}

function sampleView(sample, item, texts) {
  const turns = [...(sample.earlier ?? []), sample];
  const replay = ["hwgen replay", runFolder(), item.replay, sample.index, ...overview.replayOptions].join(" ");
  const exchange = (turn) => [
    element("pre", {}, texts[turn.completion] || "(empty)"),
    turn.feedback && element("pre", { className: "feedback" }, element("b", {}, "Feedback\n"), turn.feedback),
  ];
  const turnView = (turn) =>
    element("details", { className: "turn", open: true }, verdictView(`Turn ${turn.turns}`, turn), exchange(turn));
  return element(
    "details",
    { className: "sample" },
    verdictView(`#${sample.index}`, sample, sample.earlier && `${turns.length} turns`),
    FAILURES.includes(sample.status) && element("p", {}, "Replay it: ", element("code", {}, replay)),
    sample.earlier ? turns.map(turnView) : exchange(sample),
    sample.output && folded("The agent's output", sample.output),
  );
}

function showProblem() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const number = overview.problems.findIndex((problem) => problem.id === wanted.get("problem"));
  if (number < 0) return dialog.close();
  const problem = overview.problems[number];
  const { items, texts } = JSON.parse(byId(`problem-${number}`).textContent);
  const tasks = overview.tasks.filter((task) => task in items);
  const task = tasks.find((name) => name === wanted.get("task")) ?? tasks[0];
  const item = items[task];
  const points = costPlot(item, task) || similarityPlot(item);
  const chart = element("div", { style: "height: 290px" });
  const tab = (name) => element("a", { href: problemLink(problem, name), ariaCurrent: `${name === task}` }, name);
  const about = [problem.difficulty, ...problem.topics].filter(Boolean).join(" · ");
  const { correct, judged } = problem.cells[task];

  dialog.querySelectorAll(".js-plotly-plot").forEach((old) => Plotly.purge(old));
  dialog.replaceChildren(element(
    "div",
    {},
    element(
      "div",
      { className: "title" },
      element("h2", {}, problem.id, element("small", {}, about)),
      element("button", { onclick: () => dialog.close() }, "Close"),
    ),
    element("nav", { className: "tabs" }, tasks.map(tab)),
    item.fault && element("p", { className: "note warning" }, item.fault),
    item.system && folded("System message", item.system),
    folded("Prompt", item.prompt),
    points && chart,
    judged && element("h3", {}, `Answers: ${correct} of ${judged} correct`),
    item.samples.map((sample) => sampleView(sample, item, texts)),
  ));
  if (!dialog.open) dialog.showModal();
  if (points) scatter(chart, points);
}

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => {
  if (!dialog.open && location.hash.startsWith("#problem=")) history.pushState(null, "", "#");
});
window.addEventListener("hashchange", showProblem);
showProblem();
