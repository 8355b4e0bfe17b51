// The timeline and the plots. They share one time axis, one window and one cursor.

const LEFT = 64,
  RIGHT = 8,
  AXIS = 18,
  PLOT_HEIGHT = 100,
  MAX_LANES = 16,
  MAX_LINES = 8;

/** Each is a title, a legend, a height, and `draw(pen, x, height, view)`. */
function chartsOf(bag, chosen) {
  const some = (most) => bag.robots.filter((robot, n) => n < most || robot === chosen);
  const ofEach = (name) =>
    some(MAX_LINES).map((robot) => [robot.name, robot.colour, robot.series[name]]);
  const commands = (unit) => [
    ["wanted", "#c3cad3", chosen.series[`wanted_${unit}`], 5],
    ["achieved", chosen.colour, chosen.series[`achieved_${unit}`]],
    ["sent", INK, chosen.series[`sent_${unit}`], 1],
  ];
  const efforts = Object.entries(chosen.efforts_nm).map(([name, values], n) => [
    name,
    COLOURS[n % COLOURS.length],
    values,
    1,
  ]);
  const gaps = ofEach("gap_m").some((line) => line[2]);
  const percent = ofEach("charge").map(([name, colour, values]) => [
    name,
    colour,
    values?.map((v) => v && 100 * v),
  ]);
  return [
    lanes(
      bag,
      some(MAX_LANES).filter((robot) => robot.spells.length),
    ),
    plot(`Speed of ${chosen.name}, m/s`, commands("mps"), 0),
    plot(`Turn rate of ${chosen.name}, rad/s`, commands("radps"), 0),
    plot(
      chosen.radius_m ? "Gap to the nearest thing, m" : "Distance to the nearest robot, m",
      ofEach("gap_m"),
      0,
    ),
    plot("Nearest lidar return, m", gaps && chosen.radius_m ? [] : ofEach("lidar_m"), 0),
    plot("Encirclement, from 0 to 1", [["encirclement", PREY, bag.encirclement]], 0, 1),
    plot("Height, m", ofEach("height_m"), 0),
    plot(`Torque of ${chosen.name}, N m`, efforts, 0),
    plot("Battery, %", percent),
  ].filter(Boolean);
}

function lanes(bag, robots) {
  if (!robots.length && !bag.rounds.length) return null;
  const needs = new Set(robots.flatMap((robot) => robot.spells.map((spell) => spell[2])));
  const lane = robots.length > 8 ? 13 : 18;
  const draw = (pen, x, _, { from_s, to_s }) => {
    const bar = (row, start_s, end_s, colour) => {
      if (end_s < from_s || start_s > to_s) return 0;
      const left = x(Math.max(start_s, from_s)),
        wide = Math.max(x(Math.min(end_s, to_s)) - left, 1.5);
      pen.fillStyle = colour;
      pen.fillRect(left, row * lane + 2, wide, lane - 3);
      return wide;
    };
    for (const [text, start_s, end_s] of bag.rounds) {
      const good = /: (captured|stayed up)$/.test(text);
      if (bar(0, start_s, end_s, good ? "#2f7d57" : "#a85b00") > pen.measureText(text).width + 10) {
        label(pen, text, x(Math.max(start_s, from_s)) + 5, lane / 2 + 1, "left", "#fff");
      }
    }
    robots.forEach((robot, n) => {
      label(pen, robot.name, LEFT - 6, (n + 1.5) * lane + 1, "right", INK);
      // The lowest need goes on last, so that a brief one is never hidden.
      for (const need of [...needs].sort((a, b) => rank(b) - rank(a))) {
        for (const [start_s, end_s, its] of robot.spells)
          if (its === need) bar(n + 1, start_s, end_s, needColour(need));
      }
    });
  };
  const rank = (need) => (need === "silent" ? -1 : Object.keys(NEEDS).indexOf(need));
  const legend = [...needs]
    .sort((a, b) => rank(a) - rank(b))
    .map((need) => [need, needColour(need)]);
  return { title: "Ruling need", legend, height: (robots.length + 1) * lane + 2, draw };
}

/** A line is a name, a colour, its values and perhaps a width. The axis takes in `included`. */
function plot(title, lines, ...included) {
  lines = lines.filter((line) => line[2]);
  if (!lines.some((line) => line[2].some(Boolean))) return null;
  const draw = (pen, x, height, { bag, from_s, to_s }) => {
    const first = frameAt(bag, from_s),
      shown = lines.map((line) => line[2].slice(first, frameAt(bag, to_s) + 1));
    let [low, high] = extent([...shown, included]);
    if (high - low < 1e-3) [low, high] = [low - 0.5, high + 0.5];
    const y = (value) => 6 + (height - 9) * (1 - (value - low) / (high - low));
    for (const tick of ticks(low, high, 4)) {
      stroke(
        pen,
        [
          [x(from_s), y(tick)],
          [x(to_s), y(tick)],
        ],
        GRID,
      );
      label(pen, tick, LEFT - 6, y(tick), "right");
    }
    // More than a low and a high for each pixel would only be slower to draw.
    const stride = Math.ceil(shown[0].length / (x(to_s) - x(from_s)));
    lines.forEach(([, colour, , width = 1.5], n) => {
      const points = [];
      for (let k = 0; k < shown[n].length; k += Math.max(stride, 1)) {
        const values = shown[n].slice(k, k + stride).filter((value) => value !== null);
        const across = Math.max(x((first + k) * bag.step_s), LEFT);
        const ends = values.length > 2 ? extent([values]) : values;
        points.push(...(values.length ? ends.map((value) => [across, y(value)]) : [null]));
      }
      stroke(pen, points, colour, stride > 2 ? 1 : width);
    });
  };
  return { title, legend: lines.length > 1 ? lines : [], height: PLOT_HEIGHT, draw };
}

/** Returns the figure, `draw` for a new window, and `point` for a new time or a drag. */
function mount(chart, view, seek, zoom) {
  const canvas = element("canvas"),
    still = element("canvas");
  const keys = chart.legend.map(([name, colour]) => key(name, colour));
  const figure = element(
    "figure",
    {},
    element("figcaption", {}, element("b", {}, chart.title), ...keys),
    canvas,
  );
  canvas.style.height = `${chart.height + AXIS}px`;
  let wide = 1,
    drag = null;
  const x = (time_s) => LEFT + (wide * (time_s - view.from_s)) / (view.to_s - view.from_s);
  const timeOf = ({ offsetX }) =>
    view.from_s + clamp((offsetX - LEFT) / wide, 0, 1) * (view.to_s - view.from_s);

  function draw() {
    const { pen, width } = fresh(canvas);
    wide = width - LEFT - RIGHT;
    for (const tick of ticks(view.from_s, view.to_s, wide / 80)) {
      stroke(
        pen,
        [
          [x(tick), 0],
          [x(tick), chart.height],
        ],
        GRID,
      );
      label(pen, `${tick} s`, Math.min(x(tick), width - 18), chart.height + AXIS / 2, "center");
    }
    chart.draw(pen, x, chart.height, view);
    Object.assign(still, { width: canvas.width, height: canvas.height });
    if (canvas.width) still.getContext("2d").drawImage(canvas, 0, 0);
  }

  function point() {
    const { pen, width, height } = fresh(canvas);
    if (still.width) pen.drawImage(still, 0, 0, width, height);
    pen.fillStyle = "#4a90d933";
    if (drag) pen.fillRect(x(drag[0]), 0, x(drag[1]) - x(drag[0]), chart.height);
    stroke(
      pen,
      [
        [x(view.time_s), 0],
        [x(view.time_s), chart.height],
      ],
      INK,
      1.5,
    );
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = [timeOf(event), timeOf(event)];
  };
  canvas.onpointermove = (event) => drag && ((drag[1] = timeOf(event)), point());
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerup = () => {
    const [from_s, to_s] = (drag ?? [view.time_s, view.time_s]).sort((a, b) => a - b);
    drag = null;
    if (x(to_s) - x(from_s) > 5) zoom(from_s, to_s);
    else seek(from_s);
  };
  canvas.ondblclick = () => zoom(0, view.bag.duration_s);
  return { figure, draw, point };
}
