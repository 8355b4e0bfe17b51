// Drives the prey by keys or by a pad. The run obeys a push only briefly, so silence stops it too.

import { $, write } from "./dom.js";
import { sleep, tell } from "./link.js";

const PERIOD_MS = 50;
const PAD_DEAD_SHARE = 0.15;
// Speed and turn, by the key's place on the keyboard.
const KEYS = {
  ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, 1], ArrowRight: [0, -1],
  KeyW: [1, 0], KeyS: [-1, 0], KeyA: [0, 1], KeyD: [0, -1],
};

const held = new Map();
const pad = $("#pad");
let now = null;
let pushing = false;

const clamp = (share) => Math.max(-1, Math.min(1, share));
const axis = (index) => clamp([...held.values()].reduce((sum, shares) => sum + shares[index], 0));
const mayDrive = () => Boolean(now?.driven) && !now.stop_sent;

function showKnob() {
  $("i", pad).style.translate = `${-50 * axis(1)}% ${-50 * axis(0)}%`;
}

// One push at a time, so that none overtakes the zero that ends them.
async function hold(what, shares) {
  held.set(what, shares);
  showKnob();
  if (pushing) return;
  pushing = true;
  for (let last = false; !last || held.size;) {
    last = !held.size;
    await Promise.all([tell("push", { speed: axis(0), turn: axis(1), seen_s: now?.time_s ?? 0 }), sleep(PERIOD_MS)]);
  }
  pushing = false;
}

function letGo(what) {
  held.delete(what);
  showKnob();
}

const letGoOfAll = () => [...held.keys()].forEach(letGo);

addEventListener("keydown", (event) => {
  // A key that is let go under Command is never reported.
  if (event.key === "Escape" || event.metaKey || event.ctrlKey || event.altKey) return letGoOfAll();
  if (!(event.code in KEYS && mayDrive())) return;
  event.preventDefault();
  if (!event.repeat) hold(event.code, KEYS[event.code]);
});
addEventListener("keyup", (event) => letGo(event.code));
for (const kind of ["blur", "pagehide"]) addEventListener(kind, letGoOfAll);
document.addEventListener("visibilitychange", letGoOfAll);
addEventListener("contextmenu", (event) => (event.target.closest("#pad") ? event.preventDefault() : letGoOfAll()));

function slide({ clientX, clientY }) {
  const { x, y, width } = pad.getBoundingClientRect();
  const shares = [clientY - y, clientX - x].map((pixels) => clamp(1.5 - 3 * pixels / width));
  hold(pad, shares.map((share) => (Math.abs(share) < PAD_DEAD_SHARE ? 0 : share)));
}

pad.onpointerdown = (event) => {
  if (!mayDrive()) return;
  pad.setPointerCapture(event.pointerId);
  slide(event);
};
pad.onpointermove = (event) => held.has(pad) && slide(event);
pad.onpointerup = pad.onpointercancel = pad.onlostpointercapture = () => letGo(pad);

// `latest` is null while the run is out of reach.
export function showStick(latest, picked, pick) {
  now = latest;
  if (!mayDrive()) letGoOfAll();
  pad.hidden = $("#keys").hidden = !now?.driven;
  $("#drive").hidden = !now?.drivable.length;
  if ($("#drive").hidden) return;
  const prey = now.driven ? null : now.drivable.find((name) => name === picked) ?? now.drivable[0];
  write($("#drive"), prey ? `Drive ${prey}` : `Hand ${now.driven} back`);
  $("#drive").onclick = () => {
    pick(prey);
    tell("take", { prey });
  };
}
