// What both pages show of an answer, and the state that they keep in the URL.

const dialog = byId("problem");
const STATUSES = {
  pass: "#17784a", mismatch: "#c8453c", compile_error: "#b5650d", wrong_interface: "#8a56c2",
  no_code: "#3574bd", truncated: "#1f828c", forbidden: "#a03c66", timeout: "#857219", error: "#6c7683",
};
const FAILURES = Object.keys(STATUSES).filter((status) => !["pass", "error"].includes(status));
const METRICS = Object.keys(overview.units);
const EVIDENCE = { proved: "proved", searched: "searched", bench: "bench only" };
const figure = (value) => String(Number(value.toPrecision(5)));
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function link(changes) {
  return `#${new URLSearchParams(Object.entries({ ...state(), ...changes }).filter(([, value]) => value))}`;
}

function remember(changes) {
  history.replaceState(null, "", link(changes));
}

/** A fold whose name is in the URL while it is open. */
function fold(name, className, summary, ...children) {
  const opened = () => state().open?.split(",") ?? [];
  const made = element("details", { className, open: opened().includes(name) }, summary, ...children);
  made.dataset.name = name;
  made.ontoggle = () => {
    if (!made.isConnected || !dialog.open) return;
    remember({ open: [...opened().filter((other) => other !== name), ...(made.open ? [name] : [])].join() });
    if (made.open) made.querySelectorAll(".source:not(.numbered)").forEach(numberLines);
  };
  return made;
}

/** Its lines are numbered only when its fold opens, since a problem can hold thousands of replies. */
function source(text, messages = []) {
  const marked = messages.flatMap((message) => [...message.matchAll(/\blines? (\d+)(?: and (\d+))?/g)]);
  return element("pre", { className: "source", marked: marked.flatMap((found) => found.slice(1)).map(Number) }, text);
}

function numberLines(pre) {
  const lines = document.createDocumentFragment();
  pre.textContent.split(/(?<=\n)/).forEach((text, index) => {
    lines.append(element(pre.marked.includes(index + 1) ? "mark" : "span", {}, text));
  });
  pre.replaceChildren(lines);
  pre.classList.add("numbered");
  pre.scrollTop = (pre.querySelector("mark")?.offsetTop ?? 0) - 80;
}

function folded(title, text) {
  return element("details", {}, element("summary", {}, title), element("pre", {}, text));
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

/** `aside` goes above the reply. `prefix` tells the folds of two runs apart. */
function sampleView(sample, texts, { aside, prefix = "" }) {
  const turns = [...(sample.earlier ?? []), sample];
  const exchange = (turn) => {
    // In a mismatch, a line may be a cache line.
    const messages = [turn.status !== "mismatch" && turn.message, turn.synthesis_note].filter(Boolean);
    return [
      source(texts[turn.completion] || "(empty)", messages),
      turn.feedback && element("pre", { className: "feedback" }, element("b", {}, "Feedback\n"), turn.feedback),
    ];
  };
  const turnView = (turn) =>
    element("details", { className: "turn", open: true }, verdictView(`Turn ${turn.turns}`, turn), exchange(turn));
  return fold(
    `${prefix}${sample.index}`,
    "sample",
    verdictView(`#${sample.index}`, sample, sample.earlier && `${turns.length} turns`),
    aside,
    sample.earlier ? turns.map(turnView) : exchange(sample),
    sample.output && folded("The agent's output", sample.output),
  );
}

function openDialog(title, about, ...children) {
  dialog.querySelectorAll(".js-plotly-plot").forEach((old) => Plotly.purge(old));
  dialog.replaceChildren(
    element(
      "div",
      { className: "title" },
      element("h2", {}, title, " ", element("small", {}, about)),
      element("button", { onclick: () => dialog.close() }, "Close"),
    ),
    element("div", { className: "content" }, ...children),
  );
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("[data-name][open]")?.scrollIntoView();
}

dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => {
  if (!dialog.open && state().problem) history.pushState(null, "", link({ problem: "", task: "", open: "", pair: "" }));
});
