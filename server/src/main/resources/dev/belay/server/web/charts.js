import { patchElement } from "./refresh.js";
import { timeZone } from "./times.js";

const formatCount = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
const formatExactCount = new Intl.NumberFormat("en").format;
const formatPercent = (value) => `${+value.toFixed(2)}%`;
const formatMillis = (value) => (value < 1000 ? `${+value.toFixed(1)} ms` : `${+(value / 1000).toFixed(1)} s`);

// These use the browser's time zone.
const createTimeFormat = (options) => {
  const { format } = new Intl.DateTimeFormat("en", { hourCycle: "h23", ...options });
  return (seconds) => format(seconds * 1000);
};
const DATE_FIELDS = { month: "short", day: "numeric" };
const TIME_FIELDS = { hour: "2-digit", minute: "2-digit" };
const formatDate = createTimeFormat(DATE_FIELDS);
const formatTime = createTimeFormat(TIME_FIELDS);
const formatDateTime = createTimeFormat({ ...DATE_FIELDS, ...TIME_FIELDS, second: "2-digit" });

/** Adds the date to the first tick, and to each tick that starts another day. */
const formatTicks = (times) => times.map((time, index) => (index > 0 && formatDate(time) === formatDate(times[index - 1]) ? formatTime(time) : `${formatTime(time)}\n${formatDate(time)}`));

// Each series is [name, label, color name, dash pattern]. A dashed line lets an equal series show through.
const CHARTS = {
  traffic: { format: formatCount, formatCell: formatExactCount, series: [["received", "Received", "accent"], ["delivered", "Delivered", "good"], ["failed", "Failed", "bad"], ["rejected", "Rejected", "warn", [4, 4]]] },
  success: { format: formatPercent, maxValue: 100, series: [["success", "Attempts that succeeded", "good"]] },
  latency: { format: formatMillis, series: [["latency", "Queue to 2xx", "accent"], ["attempt", "One attempt", "warn"]] },
  backlog: { format: formatCount, formatCell: formatExactCount, series: [["backlog", "Waiting", "warn"]] },
};

// A canvas does not support light-dark(), so the color is read from a computed style.
function resolveColor(container, name, alpha = 1) {
  container.style.color = `var(--${name})`;
  const [red, green, blue] = getComputedStyle(container).color.match(/[\d.]+/g);
  container.style.color = "";
  return `rgba(${red}, ${green}, ${blue}, ${alpha})`;
}

function createPlot(container, { format, maxValue, series }, data) {
  const axis = { stroke: resolveColor(container, "text-muted"), font: `11px ${getComputedStyle(container).fontFamily}`, ticks: { show: false } };
  return new uPlot({
    ...computeSize(container),
    padding: [10, 20, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (plot, min, max) => [0, maxValue ?? Math.max(4, max * 1.1)] } },
    axes: [
      { ...axis, size: 40, space: 70, lineGap: 1.25, incrs: [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440].map((minutes) => minutes * 60), grid: { show: false }, values: (plot, times) => formatTicks(times) },
      { ...axis, size: 52, space: 26, grid: { stroke: resolveColor(container, "border"), width: 1 }, values: (plot, values) => values.map(format) },
    ],
    legend: { markers: { width: 0, fill: (plot, index) => plot.series[index].stroke() } },
    series: [
      { label: "Time", value: (plot, time) => (time == null ? "Latest:" : formatDateTime(time)) },
      ...series.map(([, label, colorName, dash]) => ({
        label,
        dash,
        width: 1.75,
        stroke: resolveColor(container, colorName),
        fill: resolveColor(container, colorName, 0.08),
        // Draw only isolated points, which no line segment shows.
        points: { size: 5, fill: resolveColor(container, colorName), show: false, filter: (plot, index) => findIsolatedIndexes(plot.data[index]) },
        value: (plot, value, index, cursorIndex) => {
          const displayedValue = cursorIndex == null ? plot.data[index].at(-1) : value;
          return displayedValue == null ? "–" : format(displayedValue);
        },
      })),
    ],
  }, data, container);
}

const computeSize = (container) => ({ width: container.clientWidth - 14, height: 164 });
const findIsolatedIndexes = (values) => values.flatMap((value, index) => (value != null && values[index - 1] == null && values[index + 1] == null ? [index] : []));

function createRow(key, cells) {
  const row = document.createElement("tr");
  row.dataset.key = key;
  row.append(...cells);
  return row;
}

const createCell = (tagName, textContent, properties) => Object.assign(document.createElement(tagName), { textContent, ...properties });

/** Lists the points of a chart, newest first. Unchanged rows stay in place for a screen reader. */
function updateTable(table, { format, formatCell = format, series }, [times, ...columns]) {
  const updated = document.createElement("table");
  updated.createTHead().append(createRow("header", [
    createCell("th", `Time (${timeZone})`, { scope: "col" }),
    ...series.map(([, label]) => createCell("th", label, { scope: "col", className: "number" })),
  ]));
  updated.createTBody().append(...times.map((time, index) => createRow(time, [
    createCell("th", formatDateTime(time), { scope: "row" }),
    ...columns.map((values) => createCell("td", values[index] == null ? "–" : formatCell(values[index]), { className: "number" })),
  ])).reverse());
  patchElement(table, updated);
}

const chartGrid = document.querySelector("#charts");
const plotsByContainer = new Map();

function drawCharts() {
  const valuesByName = JSON.parse(chartGrid.dataset.series);
  for (const card of chartGrid.querySelectorAll("[data-chart]")) {
    const chart = CHARTS[card.dataset.chart];
    const container = card.querySelector(".chart");
    const data = [valuesByName.time, ...chart.series.map(([name]) => valuesByName[name])];
    if (plotsByContainer.has(container)) plotsByContainer.get(container).setData(data);
    else plotsByContainer.set(container, createPlot(container, chart, data));
    if (card.querySelector("details").open) updateTable(card.querySelector("details table"), chart, data);
  }
}

function recreateCharts() {
  plotsByContainer.forEach((plot) => plot.destroy());
  plotsByContainer.clear();
  drawCharts();
}

drawCharts();
addEventListener("pagerefresh", drawCharts);
// The toggle event does not bubble.
chartGrid.addEventListener("toggle", drawCharts, { capture: true });
new ResizeObserver(() => plotsByContainer.forEach((plot, container) => plot.setSize(computeSize(container)))).observe(chartGrid);
addEventListener("themechange", recreateCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recreateCharts);
