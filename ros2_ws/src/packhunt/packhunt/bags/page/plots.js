// The timeline and the plots, drawn by uPlot. They share one window, one pointer and one playhead.

const MAX_LANES = 16,
  MAX_LINES = 8,
  LANE = 16,
  AXIS = { size: 24, stroke: SOFT, font: "11px system-ui", grid: { stroke: "#e8ebef", width: 1 } };

/** Each is a title, a height and its lines: a label, a series, and uPlot's options for it. */
function chartsOf(view) {
  const { bag, robot: chosen, lead_s } = view;
  const some = (most) => bag.robots.filter((robot, n) => n < most || robot === chosen);
  const ofEach = (name) =>
    some(MAX_LINES).map(({ series, ...robot }) => ({ label: robot.name, series: series[name], stroke: robot.colour }));
  const twin = twinOf(chosen, view);
  const commands = (unit) => [
    { label: "wanted", series: chosen.series[`wanted_${unit}`], stroke: "#c3cad3", width: 4 },
    { label: "sent", series: chosen.series[`sent_${unit}`], stroke: INK, width: 1 },
    { label: "achieved", series: chosen.series[`achieved_${unit}`], stroke: chosen.colour },
    { label: "overlaid", series: twin?.series[`achieved_${unit}`], stroke: PREY, lead_s },
  ];
  const efforts = Object.entries(chosen.efforts_nm).map(([label, series], n) => ({ label, series, stroke: colourOf(n), width: 1 }));
  const edges = chosen.radius_m && chosen.series.gap_m;
  return [
    lanes(bag, some(MAX_LANES).filter((robot) => robot.spells.length)),
    plot(`Speed of ${chosen.name}, m/s`, commands("mps")),
    plot(`Turn rate of ${chosen.name}, rad/s`, commands("radps")),
    plot(edges ? "Gap to the nearest thing, m" : "Distance to the nearest robot, m", ofEach("gap_m")),
    plot("Nearest lidar return, m", edges ? [] : ofEach("lidar_m")),
    plot("Encirclement, from 0 to 1", [{ label: "encirclement", series: bag.encirclement, stroke: PREY }]),
    plot("Height, m", ofEach("height_m")),
    plot(`Torque of ${chosen.name}, N m`, efforts),
    plot("Battery, from 0 to 1", ofEach("charge"), {}),
  ].filter(Boolean);
}

function plot(title, lines, y = { range: (_, low, high) => uPlot.rangeNum(Math.min(low, 0), Math.max(high, 0.01), 0.1, true) }) {
  lines = lines.filter(({ series }) => series);
  if (!lines.some(({ series }) => unpacked(series).values.some(Boolean))) return null;
  const series = lines.map(({ series, lead_s = 0, ...style }) => ({
    width: 1.5,
    points: { show: false },
    ...style,
    read: (time_s) => valueAt(series, time_s + lead_s).toFixed(3).replace("NaN", "none"),
  }));
  return { title, height: 120, y, series, columns: uPlot.join(lines.map(columnsOf)) };
}

/** A null breaks the line. */
function columnsOf({ series, lead_s = 0 }) {
  const { time_s, values, last, fresh_s } = unpacked(series),
    columns = [[], []];
  const add = (at_s, value) => at_s > (columns[0].at(-1) ?? -Infinity) && columns[0].push(at_s) && columns[1].push(value);
  time_s.forEach((at_s, row) => {
    add(at_s - lead_s, Number.isFinite(values[row]) ? values[row] : null);
    if (last[row]) add(at_s - lead_s + fresh_s / 2, null);
  });
  return columns;
}

/** A row for the hunts, and one for each robot's ruling need. */
function lanes(bag, robots) {
  if (!robots.length && !bag.rounds.length) return null;
  const rounds = bag.rounds.map(([text, ...span_s]) => [...span_s, text, text]);
  const rows = [["", rounds], ...robots.map((robot) => [robot.name, robot.spells])];
  const colour = (row, word) => (row ? needColour(word) : /: (captured|stayed up)$/.test(word) ? "#2f7d57" : "#a85b00");
  // The lowest need goes on last, so that a brief one is never hidden.
  const rank = ([, , , need]) => Object.keys(NEEDS).indexOf(need);
  const ranked = rows.map(([, spans]) => [...spans].sort((a, b) => rank(b) - rank(a)));
  const draw = (chart) => {
    const { ctx, bbox } = chart,
      x = (time_s) => clamp(chart.valToPos(time_s, "x", true), bbox.left, bbox.left + bbox.width);
    ranked.forEach((spans, row) => {
      for (const [start_s, end_s, , word] of spans) {
        if (end_s < chart.scales.x.min || start_s > chart.scales.x.max) continue;
        ctx.fillStyle = colour(row, word);
        const wide = Math.max(x(end_s) - x(start_s), 1.5);
        ctx.fillRect(x(start_s), chart.valToPos(row - 0.4, "y", true), wide, (0.8 * bbox.height) / rows.length);
      }
    });
  };
  const needs = new Set(robots.flatMap((robot) => robot.spells.map((spell) => spell[3])));
  return {
    title: "Ruling need",
    keys: [...needs].map((need) => key(`${need} `, needColour(need))),
    height: rows.length * LANE + AXIS.size + 8,
    y: { range: [-0.5, rows.length - 0.5], dir: -1 },
    axis: { splits: () => rows.map((_, n) => n), values: () => rows.map(([name]) => name), grid: { show: false } },
    series: rows.map(([name, spans]) => ({
      label: name || "round",
      paths: () => null,
      points: { show: false },
      read: (time_s) => spanAt(spans, time_s)?.[3] ?? "none",
    })),
    columns: [[0, bag.duration_s], ...rows.map(() => [0, 0])],
    hooks: { draw: [draw] },
  };
}

/** Its legend reads the values under the pointer, or else at the playhead. */
function mount({ title, keys = [], height, y, axis, series, columns, hooks }, view, seek, zoom) {
  const figure = element("figure", {}, element("b", {}, `${title} `), element("span", { className: "hint" }, ...keys));
  byId("plots").append(figure);
  const pointed_s = (chart) => (chart.cursor.left >= 0 ? chart.posToVal(chart.cursor.left, "x") : view.time_s);
  const reads = [(time_s) => `${time_s.toFixed(2)} s`, ...series.map(({ read }) => read)];
  const readOut = (chart) =>
    figure.querySelectorAll(".u-value").forEach((cell, n) => (cell.textContent = reads[n](pointed_s(chart))));
  let dragged = false;
  const onSelect = (chart) => {
    const { left, width } = chart.select;
    if (width < 5) return;
    const window_s = [left, left + width].map((pixel) => chart.posToVal(pixel, "x"));
    dragged = true;
    for (const other of charts) other.chart.setSelect({ width: 0, height: 0 }, false);
    zoom(...window_s);
  };
  const chart = new uPlot(
    {
      width: figure.clientWidth,
      height,
      padding: [6, 14, 0, 0],
      scales: { x: { time: false, range: () => [view.from_s, view.to_s] }, y },
      axes: [
        { ...AXIS, ticks: { size: 3 }, gap: 3, values: (_, ticks) => ticks.map((s) => `${+s.toFixed(3)} s`) },
        { ...AXIS, ticks: { size: 3 }, size: 56, space: 20, ...axis },
      ],
      series: [{ label: "at" }, ...series],
      cursor: { y: false, points: { show: false }, sync: { key: "time" }, drag: { setScale: false }, bind: { dblclick: () => null } },
      hooks: { setCursor: [readOut], setLegend: [readOut], setSelect: [onSelect], ...hooks },
    },
    columns,
    figure,
  );
  const playhead = chart.over.appendChild(element("div", { className: "playhead" }));
  chart.over.addEventListener("mousedown", () => (dragged = false));
  chart.over.onclick = ({ clientX }) =>
    dragged || seek(chart.posToVal(clientX - chart.over.getBoundingClientRect().left, "x"));
  chart.over.ondblclick = () => zoom(0, view.bag.duration_s);
  return {
    chart,
    draw() {
      if (chart.width !== figure.clientWidth) chart.setSize({ width: figure.clientWidth, height });
      chart.setScale("x", { min: view.from_s, max: view.to_s });
    },
    point() {
      playhead.style.left = `${(100 * (view.time_s - view.from_s)) / (view.to_s - view.from_s)}%`;
      readOut(chart);
    },
  };
}
