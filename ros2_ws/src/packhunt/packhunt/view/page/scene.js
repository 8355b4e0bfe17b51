// The picture: solids below, and over them the trails, the claims and the names.

import { Camera } from "./camera.js";
import { Painter, pose } from "./painter.js";

const TRAIL_POINTS = 300;
const TRAIL_STEP_M = 0.04;
const LABEL_ABOVE_M = 0.25;
const LABEL_PX = 19;
const FEW_ROBOTS = 8;
const GROUND_M = 60;
const TRACK_M = 0.1;
const BELIEF = "#d55e00";

const ring = ([x_m, y_m], radius_m) => [...Array(33).keys()].map((step) => [
  x_m + radius_m * Math.cos(Math.PI * step / 16),
  y_m + radius_m * Math.sin(Math.PI * step / 16),
]);

export class Scene {
  constructor(stage, solids, overlay, follow) {
    Object.assign(this, { stage, solids, overlay, follow, trails: new Map(), drawn_ms: -Infinity });
    this.painter = new Painter(solids);
    this.pen = overlay.getContext("2d");
    this.camera = stage.size_m
      ? new Camera([...stage.size_m.map((side_m, n) => stage.corner_m[n] + side_m / 2), 0], 2.2 * Math.max(...stage.size_m), 48)
      : new Camera([0, 0, 0.8], 5, 78);
    this.camera.attach(overlay, () => (follow.checked = false), () => this.redraw());
  }

  show(frame) {
    if (frame.scene !== this.frame?.scene) this.trails.clear();
    this.frame = frame;
    this.figures = frame.figures.filter((figure) => figure.body);
    for (const { name, body: { at_m: [x, y] } } of this.figures) {
      const trail = this.trails.get(name) ?? [[x, y]];
      const step_m = Math.hypot(x - trail.at(-1)[0], y - trail.at(-1)[1]);
      this.trails.set(name, step_m < TRAIL_STEP_M ? trail : [...trail.slice(-TRAIL_POINTS), [x, y]]);
    }
    this.redraw();
  }

  redraw() {
    this.pending ??= requestAnimationFrame((now_ms) => {
      this.pending = null;
      if (this.frame) this.draw(now_ms);
    });
  }

  draw(now_ms) {
    const { camera, stage, figures } = this;
    const [width, height] = [this.overlay.clientWidth, this.overlay.clientHeight];
    for (const canvas of [this.solids, this.overlay]) {
      const size = [width, height].map((pixels) => Math.round(pixels * devicePixelRatio));
      if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    }
    if (this.follow.checked && figures.length) {
      const points_m = figures.map((figure) => figure.body.at_m);
      const margin_m = stage.size_m ? 1.2 * stage.cell_m : 1.5;
      camera.follow(points_m, margin_m, width / height, (now_ms - this.drawn_ms) / 1000);
      this.drawn_ms = now_ms;
    }
    const matrix = camera.matrix(width / height);
    const ground = {
      shape: "box", colour: "#eef1f5", orientation: [0, 0, 0, 1],
      at_m: [camera.target_m[0], camera.target_m[1], 0], size_m: [GROUND_M, GROUND_M, 0],
    };
    this.painter.paint(matrix, stage.size_m ? stage.floor : [ground], stage.cell_m, [
      ...stage.solids.map((solid) => [solid, new DOMMatrix()]),
      ...figures.flatMap(({ body }) => body.solids.map((solid) => [solid, pose(body)])),
    ]);
    const project = ([x, y, z = 0]) => {
      const clip = matrix.transformPoint({ x, y, z });
      return clip.w > 0 ? [width * (1 + clip.x / clip.w) / 2, height * (1 - clip.y / clip.w) / 2] : null;
    };
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, width, height);
    if (this.frame.belief) this.drawBelief(this.frame.belief, project);
    for (const figure of this.frame.figures) this.drawTracks(figure, project);
    if (stage.size_m) for (const figure of figures) this.drawOnFloor(figure, project);
    const taken = [];
    for (const figure of figures) this.drawLabel(figure, project, taken);
  }

  trace(points_m, project) {
    this.pen.beginPath();
    for (const point of points_m.map(project)) if (point) this.pen.lineTo(...point);
  }

  drawBelief([[x_m, y_m], side_m, columns, levels], project) {
    [...levels].forEach((level, n) => {
      const [column, row] = [n % columns, Math.floor(n / columns)];
      const corners = [[0, 0], [1, 0], [1, 1], [0, 1]];
      this.trace(corners.map(([u, v]) => [x_m + (column + u) * side_m, y_m + (row + v) * side_m]), project);
      Object.assign(this.pen, { fillStyle: BELIEF, globalAlpha: level / 30 }).fill();
    });
  }

  // A ring for each thing that its lidar follows: dashed until that has been seen to move.
  drawTracks({ colour, report, silent_s }, project) {
    for (const [at_m, , doubt_m, , moved] of (silent_s === null && report?.search?.[0]) || []) {
      this.trace(ring(at_m, TRACK_M + 2 * doubt_m), project);
      this.pen.setLineDash(moved ? [] : [3, 3]);
      Object.assign(this.pen, { strokeStyle: colour, lineWidth: 2, globalAlpha: 0.9 }).stroke();
    }
  }

  drawOnFloor({ name, colour, body, goal_m }, project) {
    const { pen } = this;
    const stroke = (points_m, pixels, dashes) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: pixels, lineJoin: "round", globalAlpha: 0.5 });
      pen.setLineDash(dashes);
      this.trace(points_m, project);
      pen.stroke();
    };
    stroke(this.trails.get(name), 2.5, []);
    if (!goal_m) return;
    stroke([body.at_m.slice(0, 2), goal_m], 1.2, [3, 5]);
    stroke(ring(goal_m, this.stage.cell_m / 2), 1.5, []);
  }

  drawLabel({ name, colour, body: { at_m: [x, y, z] }, report, silent_s }, project, taken) {
    const { pen } = this;
    const at = project([x, y, z + (this.stage.size_m ? 1 : 2) * LABEL_ABOVE_M]);
    if (!at) return;
    const need = silent_s === null && report?.ruling !== "none" ? report?.ruling : null;
    const text = need && this.figures.length <= FEW_ROBOTS ? `${name} · ${need}` : name;
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", globalAlpha: 0.92 });
    const width = pen.measureText(text).width + 14;
    // A label steps up out of the way of the others. In a throng, the cards have to do.
    const isFree = (top) => taken.every((other) =>
      Math.abs(other.top - top) > LABEL_PX || Math.abs(other.x - at[0]) > (other.width + width) / 2);
    const top = [...Array(12).keys()].map((step) => at[1] - LABEL_PX - 3 - 7 * step).find(isFree);
    if (top === undefined) return;
    taken.push({ x: at[0], top, width });
    pen.fillStyle = need === "safety" ? "#c62828" : "white";
    pen.beginPath();
    pen.roundRect(at[0] - width / 2, top, width, LABEL_PX, LABEL_PX / 2);
    pen.fill();
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 });
    pen.setLineDash([]);
    pen.stroke();
    pen.fillStyle = need === "safety" ? "white" : "#1c232d";
    pen.fillText(text, at[0], top + 14);
  }
}
