"use strict";
// What the map and the plots share. Text from a bag only ever goes in as text, never as markup.

const INK = "#1b2430",
  SOFT = "#5d6877",
  GRID = "#e8ebef",
  PREY = "#d55e00";
const COLOURS = [
  "#0072b2",
  "#009e73",
  "#b0569b",
  "#c99700",
  "#56b4e9",
  "#6a51c7",
  "#7a8b22",
  "#8c564b",
];
const NEEDS = {
  safety: "#d9453d",
  basic: "#f0a22e",
  capability: "#8d62c9",
  teaming: "#4a90d9",
  learning: "#39b3a6",
  none: "#d6e6da",
  silent: "#3a424d",
};

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const needColour = (need) => (Object.hasOwn(NEEDS, need) ? NEEDS[need] : SOFT);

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

/** A cleared context in CSS pixels, sharp on any screen. */
function fresh(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, {
    font: "12px system-ui, sans-serif",
    textBaseline: "middle",
    lineJoin: "round",
  });
  return { pen, width, height };
}

/** A null in place of a point breaks the line. */
function stroke(pen, points, colour, lineWidth = 1, dash = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth });
  pen.setLineDash(dash);
  pen.beginPath();
  points.forEach(
    (point, n) => point && (points[n - 1] ? pen.lineTo(...point) : pen.moveTo(...point)),
  );
  pen.stroke();
  pen.setLineDash([]);
}

function label(pen, text, x, y, textAlign = "left", fillStyle = SOFT) {
  Object.assign(pen, { textAlign, fillStyle });
  pen.fillText(text, x, y);
}

/** About `count` round numbers between two others. */
function ticks(low, high, count) {
  const rough = (high - low) / count,
    power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9),
    length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from(
    { length: Math.min(length, 100) },
    (_, n) => +((first + n) * step).toPrecision(12),
  );
}

/** The least and the greatest of lists that may hold nulls. */
function extent(lists) {
  let low = Infinity,
    high = -Infinity;
  for (const list of lists) {
    for (const value of list) {
      low = Math.min(low, value ?? low);
      high = Math.max(high, value ?? high);
    }
  }
  return low <= high ? [low, high] : [0, 0];
}

const frameAt = (bag, time_s) => Math.floor(time_s / bag.step_s + 1e-6);
const spellAt = (robot, time_s) =>
  robot.spells.findLast(([start_s, end_s]) => start_s <= time_s && time_s <= end_s);
