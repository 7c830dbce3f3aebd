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

/** Marks the run's folder as a blank to fill in, unless this page lies in it. */
function replayView(item, sample) {
  const known = overview.inRunFolder && location.protocol === "file:";
  const path = decodeURIComponent(location.pathname.replace(/\/[^/]*$/, ""));
  const quoted = /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const folder = known ? quoted : element("var", {}, "RUN");
  return element(
    "p",
    {},
    "Replay it: ",
    element("code", {}, "hwgen replay ", folder, ` ${item.replay} ${sample.index}`),
    !known && [" with the run's folder in place of ", element("var", {}, "RUN"), "."],
  );
}

function ownDesigns(item) {
  return Object.entries(item.references).sort(([a], [b]) => (b === "baseline") - (a === "baseline"));
}

/** The problem's own designs and the measured answers, each with a button that opens its source. */
function designTable(item) {
  const own = ownDesigns(item).map(([name, row]) => [name, name === "baseline" ? name : `${name} reference`, row]);
  const answers = item.samples.filter((sample) => "area" in sample).map((sample) => [`${sample.index}`, `#${sample.index}`, sample]);
  const rows = [...own, ...answers];
  const paced = rows.some(([, , row]) => row.interval > 1);
  const columns = [
    ["area", "area", (row) => row.area],
    [paced ? "period" : "delay", "delay", (row) => row.delay],
    paced && ["time for each result", "delay", (row) => row.delay && row.delay * (row.interval ?? 1)],
    ["power", "power", (row) => row.power],
  ].filter(Boolean);
  const late = (row) => row.clock != null && !(row.delay <= row.clock);
  const cell = (row, [, metric, read]) => {
    const counts = (other) => read(other) != null && (metric === "delay" || !late(other));
    const best = counts(row) && rows.every(([, , other]) => !counts(other) || read(other) >= read(row));
    return element("td", { className: best ? "good" : counts(row) ? "" : "quiet" }, read(row) == null ? "n/a" : figure(read(row)));
  };
  const show = (name) => {
    const target = dialog.querySelector(`[data-name="${CSS.escape(name)}"]`);
    target.open = true;
    target.scrollIntoView();
  };
  const body = rows.map(([name, title, row]) => element(
    "tr",
    {},
    element(
      "td",
      {},
      "completion" in row ? element("button", { className: "link", onclick: () => show(name) }, title) : title,
      late(row) && element("small", {}, "misses the clock"),
    ),
    columns.map((column) => cell(row, column)),
    ["e", "g"].map((score) => element("td", {}, row[score]?.toFixed(3) ?? "n/a")),
  ));
  const heads = ["design", ...columns.map(([name, metric]) => `${name} (${overview.units[metric]})`), "e", "gain"];
  const head = element("thead", {}, element("tr", {}, heads.map((name) => element("th", {}, name))));
  return element("div", { className: "scroll" }, element("table", { className: "scores", id: "designs" }, head, element("tbody", {}, body)));
}

function showProblem() {
  const wanted = state();
  const number = overview.problems.findIndex((problem) => problem.id === wanted.problem);
  if (number < 0) return dialog.close();
  const problem = overview.problems[number];
  const { items, texts } = JSON.parse(byId(`problem-${number}`).textContent);
  const tasks = overview.tasks.filter((task) => task in items);
  const task = tasks.find((name) => name === wanted.task) ?? tasks[0];
  const item = items[task];
  const points = costPlot(item, task) || similarityPlot(item);
  const chart = element("div", { style: `height: ${NARROW ? 360 : 290}px` });
  const tab = (name) => element("a", { href: problemLink(problem, name), ariaCurrent: `${name === task}` }, name);
  const { correct, judged } = problem.cells[task];
  const designs = ownDesigns(item);
  const sources = designs.filter(([, row]) => "completion" in row).map(([name, row]) =>
    fold(name, "design", element("summary", {}, `${name}.sv`), source(texts[row.completion])));

  openDialog(
    problem.id,
    [problem.difficulty, ...problem.topics].filter(Boolean).join(" · "),
    element("nav", { className: "tabs" }, tasks.map(tab)),
    item.fault && element("p", { className: "note warning" }, item.fault),
    item.system && folded("System message", item.system),
    folded("Prompt", item.prompt),
    designs.length && designTable(item),
    points && chart,
    sources.length && [element("h3", {}, "The problem's own designs"), ...sources],
    judged && element("h3", {}, `Answers: ${correct} of ${judged} correct`),
    item.samples.map((sample) => sampleView(sample, texts, { aside: FAILURES.includes(sample.status) && replayView(item, sample) })),
  );
  if (points) scatter(chart, points);
}

window.addEventListener("hashchange", showProblem);
showProblem();
