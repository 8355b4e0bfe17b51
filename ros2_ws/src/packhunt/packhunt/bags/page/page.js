// The page's state, and what changes it.

const data = JSON.parse(byId("data").textContent);
const STEP_S = 0.05;
// `other` is the overlaid run, whose time is `lead_s` ahead of this one's.
const view = { bag: null, robot: null, other: null, lead_s: 0, aligned: false, time_s: 0, from_s: 0, to_s: 1 };
let charts = [],
  playing = null,
  remembering = null;

function tableOf({ title, heads, rows, omitted }) {
  const numeric = heads.map((_, n) => n > 0 && rows.some((row) => /^\d/.test(row[n])));
  const rowOf = (kind, cells) =>
    element(
      "tr",
      {},
      ...cells.map((cell, n) => element(kind, { className: numeric[n] ? "number" : "" }, cell)),
    );
  const body = element("tbody", {}, ...rows.map((row) => rowOf("td", row)));
  const table = element("table", {}, element("thead", {}, rowOf("th", heads)), body);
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

function show(bag, other = data.bags.length === 2 ? data.bags.find((one) => one !== bag) : null) {
  Object.assign(view, { bag, robot: null, time_s: 0, from_s: 0, to_s: bag.duration_s || 1 });
  let next = 0;
  for (const robot of bag.robots) {
    robot.colour = robot.role === "prey" ? PREY : colourOf(next++);
    const cells = [key(robot.name, robot.colour), element("span"), element("span")];
    robot.row = element("button", { className: "row", onclick: () => choose(robot) }, ...cells);
  }
  document.title = byId("name").textContent = bag.name;
  byId("provenance").textContent = bag.provenance.join(" · ");
  byId("problems").replaceChildren(
    ...bag.problems.map((text) => element("li", {}, text)),
  );
  byId("headline").replaceChildren(
    ...bag.headline.map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, value)),
    ),
  );
  byId("findings").replaceChildren(...bag.findings.map(findingOf), ...more(bag.omitted_findings));
  if (!bag.findings.length) byId("findings").append("Nothing stands out.");
  byId("found").hidden = !bag.findings.length && !bag.robots.length;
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
  const others = data.bags.flatMap((one, n) => (one === bag ? [] : [new Option(`Overlay ${one.name}`, n)]));
  byId("overlay").replaceChildren(new Option("No overlay", -1), ...others);
  byId("overlaying").hidden = !others.length;
  [...byId("comparison").querySelectorAll("tbody tr")].forEach((row, n) =>
    row.classList.toggle("chosen", data.bags[n] === bag),
  );
  // It opens on the first hunt's end, where the picture has the most to tell.
  view.time_s = bag.rounds.length ? bag.rounds[0][2] - 2 * STEP_S : bag.duration_s;
  overlay(other);
}

/** Runs are in step from their starts. Odometry has no place on a map, so that starts alike too. */
function overlay(other, aligned) {
  const [ours, theirs] = [view.bag, other].map((bag) => bag?.robots.find((one) => one.track)?.frame);
  aligned ??= ours !== theirs || /^\/|odom/.test(ours);
  Object.assign(view, { other, aligned, lead_s: other ? startOf(other) - startOf(view.bag) : 0 });
  byId("overlay").value = data.bags.indexOf(other);
  byId("aligned").checked = aligned;
  choose(view.robot ?? view.bag.robots[0], true);
}

function choose(robot, anew = false) {
  if (robot === view.robot && !anew) return;
  anew ||= robot.frame !== view.robot.frame;
  view.robot = robot;
  for (const other of view.bag.robots) other.row.ariaPressed = other === robot;
  for (const { chart } of charts) chart.destroy();
  byId("plots").replaceChildren();
  charts = robot ? chartsOf(view).map((chart) => mount(chart, view, seek, zoom)) : [];
  if (robot && anew) drawFloor(view);
  zoom(view.from_s, view.to_s);
}

function zoom(from_s, to_s) {
  Object.assign(view, { from_s, to_s: Math.max(to_s, from_s + STEP_S) });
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
  drawMoment(view);
  for (const chart of charts) chart.point();
  view.bag.robots.forEach(tell);
  // Browsers allow an address only so many changes a second.
  clearTimeout(remembering);
  remembering = setTimeout(remember, 100);
}

/** Its speed, and all that `--at` says of why. */
function tell(robot) {
  const [, speed, why] = robot.row.children,
    { time_s } = view;
  const speed_mps = valueAt(robot.series.achieved_mps, time_s);
  speed.textContent = Number.isNaN(speed_mps) ? "" : `${Math.abs(speed_mps).toFixed(2)} m/s`;
  const spell = spanAt(robot.spells, time_s),
    lines = [robot.stops, robot.overrides].map((spans) => spanAt(spans, time_s)?.[2]);
  const [pose, ghost] = [poseAt(robot, time_s), ghostPose(robot, view)];
  if (pose && ghost)
    lines.push(`${Math.hypot(pose[0] - ghost[0], pose[1] - ghost[1]).toFixed(2)} m from the overlaid run`);
  why.replaceChildren(
    ...(spell ? [key(spell[2], needColour(spell[3]))] : []),
    ...lines.filter(Boolean).map((text) => element("span", {}, text)),
  );
}

function remember() {
  const state = new URLSearchParams({ t: +view.time_s.toFixed(6), robot: view.robot?.name ?? "" });
  if (data.comparison) {
    state.set("bag", data.bags.indexOf(view.bag));
    state.set("overlay", data.bags.indexOf(view.other));
    state.set("aligned", +view.aligned);
  }
  history.replaceState(null, "", `#${state}`);
}

function recall() {
  const state = new URLSearchParams(location.hash.slice(1));
  show(data.bags.find((_, n) => n === +state.get("bag")) ?? data.bags[0]);
  if (state.has("overlay"))
    overlay(data.bags.find((_, n) => n === +state.get("overlay")), state.get("aligned") === "1");
  choose(view.bag.robots.find(({ name }) => name === state.get("robot")) ?? view.robot);
  const time_s = parseFloat(state.get("t") ?? data.at_s);
  if (Number.isFinite(time_s)) seek(time_s);
}

function toFinding(way) {
  const timed = view.bag.findings.filter(({ time_s }) => time_s !== null && way * (time_s - view.time_s) > 1e-6);
  byId("findings").children[view.bag.findings.indexOf(timed.at(way > 0 ? 0 : -1))]?.click();
}

function jump(time_s) {
  if (time_s < view.from_s || time_s > view.to_s) zoom(0, view.bag.duration_s);
  seek(time_s);
}

function toggle() {
  cancelAnimationFrame(playing);
  playing = playing === null ? requestAnimationFrame((now_ms) => advance(now_ms, now_ms)) : null;
  byId("play").textContent = playing === null ? "Play" : "Pause";
  if (playing !== null && view.time_s >= view.to_s - STEP_S) seek(view.from_s);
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
byId("overlay").onchange = ({ target }) => overlay(data.bags[target.value]);
byId("aligned").onchange = ({ target }) => overlay(view.other, target.checked);
onresize = () => zoom(view.from_s, view.to_s);
onhashchange = recall;
map.on("zoomend", () => view.robot && drawMoment(view));
// The keys work whatever was clicked last, but for a field in which a time is being typed.
const keyed = ({ key, shiftKey, ctrlKey, metaKey, altKey, target }) => {
  if (ctrlKey || metaKey || altKey || (target.id === "time" && key !== " ")) return null;
  if (target.type === "checkbox" && key === " ") return null;
  const step_s = shiftKey ? 1 : STEP_S;
  return {
    " ": toggle,
    ArrowLeft: () => jump(view.time_s - step_s),
    ArrowRight: () => jump(view.time_s + step_s),
    n: () => toFinding(1),
    p: () => toFinding(-1),
  }[key.length > 1 ? key : key.toLowerCase()];
};
onkeyup = (event) => keyed(event) && event.preventDefault();
onkeydown = (event) => keyed(event) && (event.preventDefault(), keyed(event)());
byId("time").onkeydown = ({ key, target }) => key === "Enter" && target.blur();
if (data.comparison) {
  byId("comparison").hidden = false;
  byId("comparison").append(...tableOf(data.comparison));
  byId("comparison")
    .querySelectorAll("tbody tr")
    .forEach((row, n) => (row.onclick = () => show(data.bags[n])));
}
recall();
