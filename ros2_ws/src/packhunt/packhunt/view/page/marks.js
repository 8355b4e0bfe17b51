// What is drawn flat on the floor: trails, claims, tracks and the belief.

import { matrixOf } from "./shapes.js";
import { THREE } from "./three.js";

const ABOVE_FLOOR_M = 0.004;
const TRAIL_STEPS = 150;
const TRAIL_STEP_M = 0.08;
const TRACK_M = 0.1;
const DASH_M = 0.1;
const MOST_DASHES = 60;
const ARROW_M = 0.12;
const ARROW_AHEAD_M = 0.24;
const BELIEF_RGB = [213, 94, 0];
const OPACITY_PER_LEVEL = 255 / 25;

function mark(shape, colour, [x_m, y_m], length_m, width_m = length_m, yaw_rad = 0) {
  const orientation = [0, 0, Math.sin(yaw_rad / 2), Math.cos(yaw_rad / 2)];
  return { shape, colour, matrix: matrixOf({ at_m: [x_m, y_m, ABOVE_FLOOR_M], orientation, size_m: [length_m, width_m, 1] }) };
}

const apart_m = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);
const between = (a, b, share) => [0, 1].map((axis) => a[axis] + share * (b[axis] - a[axis]));
const strip = (colour, a, b, width_m) =>
  mark("strip", colour, between(a, b, 0.5), apart_m(a, b), width_m, Math.atan2(b[1] - a[1], b[0] - a[0]));

export function lengthen(trail, at_m) {
  if (trail.length && apart_m(trail.at(-1), at_m) < TRAIL_STEP_M) return trail;
  return [...trail.slice(-TRAIL_STEPS), at_m];
}

export const trailMarks = ({ colour }, trail, width_m) =>
  trail.slice(1).map((to_m, index) => strip(colour, trail[index], to_m, width_m));

export function claimMarks({ colour, body, goal_m }, ring_m, width_m) {
  if (!goal_m) return [];
  const count = Math.min(MOST_DASHES, Math.ceil(apart_m(body.at_m, goal_m) / (2 * DASH_M)));
  const along = (dashes) => between(body.at_m, goal_m, dashes / count);
  const dashes = Array.from({ length: count }, (_, dash) => strip(colour, along(dash), along(dash + 0.5), width_m));
  return [mark("ring", colour, goal_m, ring_m), ...dashes];
}

export const trackMarks = ({ colour, report, silent_s }) =>
  ((silent_s === null && report?.search?.[0]) || []).map(([at_m, , doubt_m, , moved]) =>
    mark(moved ? "band" : "ring", colour, at_m, 2 * (TRACK_M + 2 * doubt_m)));

// Which way is ahead, for whoever drives it.
export function headingMark({ colour, body }) {
  const { x, y } = new THREE.Vector3(1, 0, 0).applyQuaternion(new THREE.Quaternion(...body.orientation));
  const at_m = [body.at_m[0] + ARROW_AHEAD_M * x, body.at_m[1] + ARROW_AHEAD_M * y];
  return mark("arrow", colour, at_m, ARROW_M, ARROW_M, Math.atan2(y, x));
}

export class Belief extends THREE.Mesh {
  constructor() {
    super(new THREE.PlaneGeometry().translate(0.5, 0.5, 0), new THREE.MeshBasicMaterial({ transparent: true, depthWrite: false }));
  }

  show(belief) {
    this.visible = Boolean(belief?.[3]);
    if (!this.visible || String(belief) === this.shown) return;
    this.shown = String(belief);
    const [corner_m, side_m, columns, levels] = belief;
    const rows = Math.ceil(levels.length / columns);
    const pixels = new Uint8Array(4 * columns * rows);
    [...levels].forEach((level, index) => pixels.set([...BELIEF_RGB, level * OPACITY_PER_LEVEL], 4 * index));
    this.material.map?.dispose();
    this.material.map = Object.assign(new THREE.DataTexture(pixels, columns, rows), { colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
    this.position.set(...corner_m, ABOVE_FLOOR_M / 2);
    this.scale.set(columns * side_m, rows * side_m, 1);
  }
}
