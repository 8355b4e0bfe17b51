// The picture, drawn by three.js, and only when something in it has changed.

import { Camera } from "./camera.js";
import { Labels } from "./labels.js";
import { Belief, claimMarks, headingMark, lengthen, trackMarks, trailMarks } from "./marks.js";
import { MATERIALS, Shapes, matrixOf } from "./shapes.js";
import { THREE } from "./three.js";

const GRID = "#dcdfe4";
const GROUND_CELLS = 60;
const MOST_GRID_LINES = 200;
const TAP_PX = 6;
// What the camera keeps in view round one robot.
const ROUND_ONE_M = 1.5;
const LINE_SHARE = 0.002;

const placed = (solids, frame = new THREE.Matrix4()) =>
  solids.map((solid) => ({ ...solid, matrix: matrixOf(solid).premultiply(frame) }));

function grid([width_m, depth_m], cell_m) {
  const steps = (side_m) => Array.from({ length: Math.floor(side_m / cell_m + 1e-6) + 1 }, (_, n) => n * cell_m);
  while (Math.max(width_m, depth_m) / cell_m > MOST_GRID_LINES) cell_m *= 10;
  const ends = [
    ...steps(width_m).flatMap((x) => [x, 0, 0, x, depth_m, 0]),
    ...steps(depth_m).flatMap((y) => [0, y, 0, width_m, y, 0]),
  ];
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(ends, 3));
  return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color: GRID }));
}

export class Scene {
  constructor(stage, element, follow, pick) {
    Object.assign(this, { stage, element, follow, trails: new Map(), drawn_ms: -Infinity });
    this.renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
    element.append(this.renderer.domElement);
    const { size_m, corner_m, cell_m } = stage;
    this.labels = new Labels(element, size_m ? 0.2 : 0.5);
    this.robots = new Shapes(MATERIALS.lit);
    this.marks = new Shapes(MATERIALS.faint);
    this.belief = new Belief();
    this.grid = grid(size_m ?? [GROUND_CELLS, GROUND_CELLS], cell_m);
    this.grid.position.set(...corner_m, 0.001);
    const sun = new THREE.DirectionalLight("white", 1.5);
    sun.position.set(-0.35, -0.5, 0.8);
    this.world = new THREE.Scene().add(
      new THREE.AmbientLight("white", 1.8), sun, this.grid, this.belief, this.marks, this.robots,
      new Shapes(MATERIALS.flat).show(placed(stage.floor)), new Shapes(MATERIALS.lit).show(placed(stage.solids)),
    );

    const takeOver = (moved) => {
      this.zoomed = true;
      if (moved || !this.picked) follow.checked = false;
    };
    const [target_m, distance_m, tilt_rad] = size_m
      ? [[corner_m[0] + size_m[0] / 2, corner_m[1] + size_m[1] / 2, 0], 2.2 * Math.max(...size_m), 0.8]
      : [[0, 0, 0.8], 5, 1.36];
    this.camera = new Camera(element, new THREE.Vector3(...target_m), distance_m, tilt_rad, takeOver, () => this.redraw());
    new ResizeObserver(() => this.resize()).observe(element);
    follow.addEventListener("change", () => this.redraw());
    element.addEventListener("pointerdown", (event) => (this.pressed = event));
    element.addEventListener("click", ({ clientX, clientY, offsetX, offsetY }) => {
      const tapped = Math.hypot(clientX - this.pressed.clientX, clientY - this.pressed.clientY) < TAP_PX;
      const name = this.labels.nameAt(offsetX, offsetY);
      if (tapped && name !== this.picked) pick(name);
    });
  }

  resize() {
    const { clientWidth, clientHeight } = this.element;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.camera.aspect = clientWidth / Math.max(clientHeight, 1);
    this.redraw();
  }

  show(frame, picked) {
    if (picked !== this.picked) this.zoomed = false;
    if (frame.scene !== this.frame?.scene) this.trails.clear();
    Object.assign(this, { frame, picked, figures: frame.figures.filter((figure) => figure.body) });
    for (const { name, body } of this.figures) this.trails.set(name, lengthen(this.trails.get(name) ?? [], body.at_m));
    const shown = JSON.stringify([frame, picked]);
    if (shown !== this.shown) this.redraw();
    this.shown = shown;
  }

  redraw() {
    this.pending ??= requestAnimationFrame((now_ms) => {
      this.pending = null;
      if (this.frame) this.draw(now_ms);
    });
  }

  draw(now_ms) {
    const { camera, stage, figures } = this;
    const chosen = figures.find((figure) => figure.name === this.picked);
    // While it follows one robot, a pinch only zooms.
    camera.orbit.enablePan = !(chosen && this.follow.checked);
    if (this.follow.checked && figures.length) {
      const points_m = (chosen ? [chosen] : figures).map((figure) => new THREE.Vector3(...figure.body.at_m));
      let margin_m = stage.size_m ? 1.2 * stage.cell_m : ROUND_ONE_M;
      if (chosen) margin_m = this.zoomed ? null : ROUND_ONE_M;
      if (camera.follow(points_m, margin_m, (now_ms - this.drawn_ms) / 1000)) this.redraw();
      this.drawn_ms = now_ms;
    }
    camera.updateProjectionMatrix();
    const { target_m, distance_m } = camera.settled;
    if (!stage.size_m) this.grid.position.copy(target_m).round().subScalar(GROUND_CELLS / 2).setZ(0);
    const line_m = LINE_SHARE * distance_m;
    this.robots.show(figures.flatMap(({ body }) => placed(body.solids, matrixOf(body))));
    this.marks.show(!stage.size_m ? [] : [
      ...this.frame.figures.flatMap(trackMarks),
      ...figures.flatMap((figure) => trailMarks(figure, this.trails.get(figure.name), line_m)),
      ...figures.flatMap((figure) => claimMarks(figure, stage.cell_m, line_m / 2)),
      ...(chosen ? [headingMark(chosen)] : []),
    ]);
    this.belief.show(this.frame.belief);
    this.renderer.render(this.world, camera);
    this.labels.show(figures, this.picked, camera);
  }
}
