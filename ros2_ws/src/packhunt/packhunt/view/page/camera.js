// A camera that circles a point, in a world with z up, and can keep robots in view.

import { OrbitControls, THREE } from "./three.js";

const FIELD_OF_VIEW_DEG = 35;
const TURN_RAD = 0.26;
const FOLLOW_S = 0.6;
// Of the distance. A smaller step is not worth a new picture.
const STILL_SHARE = 0.002;

export class Camera extends THREE.PerspectiveCamera {
  // `takeOver` is called when the user moves or zooms, and is told whether they moved.
  constructor(element, target_m, distance_m, tilt_rad, takeOver, redraw) {
    super(FIELD_OF_VIEW_DEG);
    this.up.set(0, 0, 1);
    const way = new THREE.Vector3(Math.sin(TURN_RAD), -Math.cos(TURN_RAD), 1 / Math.tan(tilt_rad));
    this.position.copy(way.setLength(distance_m).add(target_m));
    this.orbit = new OrbitControls(this, element);
    Object.assign(this.orbit, { target: target_m, minDistance: 0.4, maxDistance: 3000, maxPolarAngle: 1.52 });
    this.settle();
    this.orbit.addEventListener("change", () => {
      if (this.settling) return;
      const moved = this.orbit.target.distanceTo(this.settled.target_m) > 1e-6;
      const zoomed = Math.abs(this.orbit.getDistance() - this.settled.distance_m) > 1e-6;
      if (moved || zoomed) takeOver(moved);
      this.settle();
      redraw();
    });
  }

  settle() {
    this.settling = true;
    this.orbit.update();
    this.settling = false;
    const distance_m = this.orbit.getDistance();
    this.settled = { target_m: this.orbit.target.clone(), distance_m };
    Object.assign(this, { near: distance_m / 20, far: distance_m * 50 });
  }

  // Eases towards a view of all the points, and says whether it moved. With no margin, it keeps its distance.
  follow(points_m, margin_m, elapsed_s) {
    const { target_m, distance_m } = this.settled;
    const { center, radius } = new THREE.Sphere().setFromPoints(points_m);
    const slope = Math.tan(THREE.MathUtils.degToRad(this.fov / 2)) * Math.min(this.aspect, 1);
    const wanted_m = margin_m === null ? distance_m : (radius + margin_m) / slope;
    center.z = target_m.z;
    if (center.distanceTo(target_m) + Math.abs(wanted_m - distance_m) < STILL_SHARE * distance_m) return false;
    // Quicker for one robot, which may be running.
    const share = 1 - Math.exp(-elapsed_s / (points_m.length > 1 ? FOLLOW_S : FOLLOW_S / 6));
    this.position.sub(target_m).setLength(distance_m + share * (wanted_m - distance_m));
    this.position.add(this.orbit.target.lerp(center, share));
    this.settle();
    return true;
  }
}
