const VERDICTS = { better: theme("good"), worse: theme("bad"), noise: QUIET };

/** Draws each difference with its interval, level with its row of the table. */
function forest(target, differences) {
  const body = target.parentElement.querySelector("tbody").getBoundingClientRect();
  const top = body.top - target.parentElement.getBoundingClientRect().top;
  const reach = 1.08 * Math.max(...differences.flatMap(({ low, high }) => [-low, high]));
  const traces = differences.map(({ score, value, low, high, verdict }, row) => ({
    x: [value],
    y: [row],
    mode: "markers",
    marker: { color: VERDICTS[verdict], size: 8 },
    error_x: { array: [high - value], arrayminus: [value - low], color: VERDICTS[verdict], width: 0 },
    hovertemplate: `${score}: %{x:+.3f}<extra></extra>`,
  }));
  target.style.height = `${top + body.height}px`;
  plot(target, traces, {
    showlegend: false,
    margin: { l: 8, r: 8, t: top, b: 0 },
    xaxis: { range: [-reach, reach], side: "top", zeroline: true, zerolinecolor: QUIET, automargin: false },
    yaxis: { range: [differences.length - 0.5, -0.5], visible: false },
  });
}

document.querySelectorAll(".forest").forEach((target, pair) => {
  if (overview.pairs[pair].length && target.checkVisibility()) forest(target, overview.pairs[pair]);
});

function showAnswers() {
  const { pair, problem, task } = state();
  const data = byId(`${pair} ${problem} ${task}`);
  if (!data) return dialog.close();
  const { sides, texts } = JSON.parse(data.textContent);
  const side = ({ run, prompt, samples }, number) => element(
    "div",
    { className: "side" },
    element("h3", {}, `${run}: ${samples.filter(({ status }) => status === "pass").length} of ${samples.length} correct`),
    folded("Prompt", prompt),
    samples.map((sample) => sampleView(sample, texts, { prefix: "ab"[number] })),
  );
  if (!state().open) {
    const telling = ({ samples }) => samples.find(({ status }) => status === "pass") ?? samples[0];
    remember({ open: sides.map((own, number) => `${"ab"[number]}${telling(own).index}`).join() });
  }
  openDialog(problem, task, element("div", { className: "sides" }, sides.map(side)));
}

window.addEventListener("hashchange", showAnswers);
showAnswers();
