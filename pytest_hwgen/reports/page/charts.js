"use strict";

const byId = (id) => document.getElementById(id);
const overview = JSON.parse(byId("overview").textContent);
const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const [INK, QUIET, LINE, ACCENT] = ["ink", "quiet", "line", "accent"].map(theme);
const NARROW = matchMedia("(max-width: 600px)").matches;
// The charts hold their colours, and the URL holds all else.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => matchMedia("print").matches || location.reload());

/** Strings among the children become text nodes, so nothing here is ever parsed as HTML. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** Plotly reads some HTML tags in its labels. */
function label(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// Plotly takes longer to load than all the rest, so it comes last and the charts wait their turn.
let drawn = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

function plot(target, traces, layout) {
  drawn = drawn
    .then(() => new Promise((resolve) => setTimeout(resolve)))
    .then(() => target.isConnected && draw(target, traces, layout))
    .catch(reportError);
}

function draw(target, traces, layout) {
  const axis = { gridcolor: LINE, zeroline: false, automargin: true, fixedrange: true };
  return Plotly.newPlot(
    target,
    traces,
    {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: QUIET },
      margin: { l: 8, r: 8, t: 8, b: 8 },
      hovermode: "closest",
      paper_bgcolor: "#0000",
      plot_bgcolor: "#0000",
      ...layout,
      ...(NARROW && { legend: { orientation: "h", yref: "container", y: 0, font: { size: 11 } } }),
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    },
    { displayModeBar: false, responsive: true },
  );
}
