// The page's state, and what changes it.

const data = JSON.parse(byId("data").textContent);
const view = { bag: null, robot: null, time_s: 0, from_s: 0, to_s: 1 };
let charts = [],
  playing = null;

function tableOf({ title, heads, rows, omitted }) {
  const numeric = heads.map((_, n) => n > 0 && rows.some((row) => /^\d/.test(row[n])));
  const line = (tag, cells) =>
    element(
      "tr",
      {},
      ...cells.map((cell, n) => element(tag, { className: numeric[n] ? "number" : "" }, cell)),
    );
  const body = element("tbody", {}, ...rows.map((row) => line("td", row)));
  const table = element("table", {}, element("thead", {}, line("th", heads)), body);
  return [
    element("h2", {}, title),
    element("div", { className: "scroll" }, table),
    ...more(omitted),
  ];
}

const more = (count) =>
  count ? [element("p", { className: "hint" }, `${count} more are in --json and --csv.`)] : [];

function findingOf({ time_s, severity, robot, text }) {
  const onclick = () => {
    choose(view.bag.robots.find(({ name }) => name === robot) ?? view.robot);
    if (time_s !== null) jump(time_s);
  };
  const when = element("span", {}, time_s === null ? "" : `${time_s.toFixed(1)} s`);
  return element(
    "button",
    { className: `row ${severity}`, onclick },
    when,
    element("span", {}, text),
  );
}

function show(bag) {
  Object.assign(view, { bag, robot: null, time_s: 0, from_s: 0, to_s: bag.duration_s || 1 });
  let next = 0;
  for (const robot of bag.robots) {
    robot.colour = robot.role === "prey" ? PREY : COLOURS[next++ % COLOURS.length];
    const cells = [key(robot.name, robot.colour), element("span"), element("span")];
    robot.row = element("button", { className: "row", onclick: () => choose(robot) }, ...cells);
  }
  document.title = byId("name").textContent = bag.name;
  byId("provenance").textContent = bag.provenance.join(" · ");
  byId("problems").replaceChildren(
    ...bag.problems.map((text) => element("li", {}, `Partial: ${text}.`)),
  );
  byId("headline").replaceChildren(
    ...bag.headline.map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, value)),
    ),
  );
  byId("findings").replaceChildren(...bag.findings.map(findingOf), ...more(bag.omitted_findings));
  if (!bag.findings.length) byId("findings").append("Nothing stands out.");
  byId("tables").replaceChildren(
    ...bag.tables.map((table) => element("section", { className: "card" }, ...tableOf(table))),
  );
  byId("now").replaceChildren(...bag.robots.map((robot) => robot.row));
  byId("round").replaceChildren(
    new Option("Whole bag", -1),
    ...bag.rounds.map(([text], n) => new Option(text, n)),
  );
  byId("round").hidden = !bag.rounds.length;
  byId("replay").classList.toggle("bare", !bag.robots.length);
  byId("footer").textContent =
    `Made by packhunt bag. Times are from the bag's first message. ` +
    `Replay and plots are sampled every ${bag.step_s.toPrecision(2)} s; the figures use every message.`;
  [...byId("comparison").querySelectorAll("tbody tr")].forEach((row, n) =>
    row.classList.toggle("chosen", data.bags[n] === bag),
  );
  // It opens on the first hunt's end, where the picture has the most to tell.
  view.time_s = bag.rounds.length ? bag.rounds[0][2] - 2 * bag.step_s : bag.duration_s;
  choose(bag.robots[0]);
}

function choose(robot) {
  view.robot = robot;
  for (const other of view.bag.robots) other.row.ariaPressed = other === robot;
  charts = robot ? chartsOf(view.bag, robot).map((chart) => mount(chart, view, seek, zoom)) : [];
  byId("plots").replaceChildren(...charts.map((chart) => chart.figure));
  zoom(view.from_s, view.to_s);
}

function zoom(from_s, to_s) {
  Object.assign(view, { from_s, to_s: Math.max(to_s, from_s + view.bag.step_s) });
  Object.assign(byId("scrub"), { min: view.from_s, max: view.to_s });
  byId("round").value = view.bag.rounds.findIndex(
    (round) => round[1] === from_s && round[2] === to_s,
  );
  for (const chart of charts) chart.draw();
  seek(view.time_s);
}

function seek(time_s) {
  view.time_s = clamp(time_s, view.from_s, view.to_s);
  byId("scrub").value = view.time_s;
  byId("time").value = view.time_s.toFixed(2);
  if (!view.robot) return;
  drawMap(byId("map"), view);
  for (const chart of charts) chart.point();
  for (const robot of view.bag.robots) {
    const [, speed, doing] = robot.row.children,
      spell = spellAt(robot, view.time_s);
    const speed_mps = robot.series.achieved_mps?.[frameAt(view.bag, view.time_s)] ?? null;
    speed.textContent = speed_mps === null ? "" : `${Math.abs(speed_mps).toFixed(2)} m/s`;
    doing.title = spell?.[3] ?? "";
    doing.replaceChildren(spell ? key(spell[3], needColour(spell[2])) : "");
  }
}

function jump(time_s) {
  if (time_s < view.from_s || time_s > view.to_s) zoom(0, view.bag.duration_s);
  seek(time_s);
}

function toggle() {
  cancelAnimationFrame(playing);
  playing = playing === null ? requestAnimationFrame((now_ms) => advance(now_ms, now_ms)) : null;
  byId("play").textContent = playing === null ? "Play" : "Pause";
  if (playing !== null && view.time_s >= view.to_s - view.bag.step_s) seek(view.from_s);
}

function advance(before_ms, now_ms) {
  seek(view.time_s + ((now_ms - before_ms) / 1000) * parseFloat(byId("pace").value));
  playing = requestAnimationFrame((next_ms) => advance(now_ms, next_ms));
  if (view.time_s >= view.to_s) toggle();
}

byId("play").onclick = toggle;
byId("scrub").oninput = ({ target }) => seek(+target.value);
byId("time").onchange = ({ target }) => jump(+target.value);
byId("round").onchange = ({ target }) =>
  zoom(...(view.bag.rounds[target.value]?.slice(1) ?? [0, view.bag.duration_s]));
onresize = () => zoom(view.from_s, view.to_s);
onkeydown = (event) => {
  if (event.key !== " " || event.target !== document.body) return;
  event.preventDefault();
  toggle();
};
if (data.comparison) {
  byId("comparison").hidden = false;
  byId("comparison").append(...tableOf(data.comparison));
  byId("comparison")
    .querySelectorAll("tbody tr")
    .forEach((row, n) => (row.onclick = () => show(data.bags[n])));
}
show(data.bags[0]);
