// What the map and the plots share. Text from a bag only ever goes in as text, never as markup.

const INK = "#1b2430",
  SOFT = "#5d6877",
  WALL = "#8993a0",
  PREY = "#d55e00";
const COLOURS = "#0072b2 #009e73 #b0569b #c99700 #56b4e9 #6a51c7 #7a8b22 #8c564b".split(" ");
const NEEDS = {
  silent: "#3a424d",
  safety: "#d9453d",
  basic: "#f0a22e",
  capability: "#8d62c9",
  teaming: "#4a90d9",
  learning: "#39b3a6",
  none: "#d6e6da",
};
// The page's times have 32 bits.
const slack_s = (time_s) => 1e-6 + 1e-7 * time_s;

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const needColour = (need) => (Object.hasOwn(NEEDS, need) ? NEEDS[need] : SOFT);
const colourOf = (n) => COLOURS[n] ?? `hsl(${(n * 137.5) % 360} 60% 38%)`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function key(label, colour) {
  const made = element("span", { className: "key" }, label);
  made.style.setProperty("--colour", colour);
  return made;
}

/** Turns the base64 columns of a table into arrays, in place, when it is first needed. */
function unpacked(table) {
  if (typeof table?.time_s !== "string") return table;
  for (const [name, text] of Object.entries(table)) {
    if (name === "frame" || name === "fresh_s") continue;
    const letters = atob(text),
      bytes = new Uint8Array(letters.length);
    for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n);
    const Kind = { last: Uint8Array, ranges_cm: Uint16Array }[name] ?? Float32Array;
    table[name] = new Kind(bytes.buffer);
  }
  return table;
}

/** The last row at or before a time, or -1. */
function rowAt(table, time_s) {
  const times_s = unpacked(table)?.time_s ?? [];
  let [low, high] = [0, times_s.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times_s[middle] <= time_s + slack_s(time_s)) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function freshRowAt(table, time_s) {
  const row = rowAt(table, time_s);
  return row >= 0 && table.last[row] && time_s - table.time_s[row] > table.fresh_s ? -1 : row;
}

/** NaN where there is none. */
function valueAt(series, time_s) {
  const row = freshRowAt(series, time_s);
  return row < 0 ? NaN : series.values[row];
}

/** x, y and yaw, or null. */
function poseAt({ track }, time_s) {
  const row = freshRowAt(track, time_s);
  if (row < 0) return null;
  const next = track.last[row] ? row : row + 1;
  const span_s = track.time_s[next] - track.time_s[row];
  const share = span_s ? clamp((time_s - track.time_s[row]) / span_s, 0, 1) : 0;
  const between = (axis) => axis[row] + share * (axis[next] - axis[row]);
  return [between(track.x_m), between(track.y_m), track.yaw_rad[row] || 0];
}

const spanAt = (spans, time_s) =>
  spans.findLast(([start_s, end_s]) => start_s <= time_s && time_s <= end_s);

/** When its first hunt began, or else when a robot first moved. */
function startOf(bag) {
  if (bag.rounds.length) return bag.rounds[0][1];
  const moved_s = bag.robots.map(({ series }) => {
    const speeds = unpacked(series.achieved_mps);
    return speeds?.time_s[speeds.values.findIndex((mps) => Math.abs(mps) > 0.015)] ?? Infinity;
  });
  return Number.isFinite(Math.min(...moved_s)) ? Math.min(...moved_s) : 0;
}

/** The other run's robot of that name, or else of that place in its list. */
const twinOf = (robot, { bag, other }) =>
  other?.robots.find(({ name }) => name === robot.name) ?? other?.robots[bag.robots.indexOf(robot)];
