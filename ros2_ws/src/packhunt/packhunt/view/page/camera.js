// A camera that circles a point, in a world with z up.

const FIELD_OF_VIEW_RAD = 0.6;
const FOLLOW_S = 0.6;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class Camera {
  constructor(target_m, distance_m, tilt_deg) {
    Object.assign(this, { target_m, distance_m, tilt_deg, turn_deg: -15 });
  }

  // `takeOver` is called when the user moves or zooms, which following would undo.
  attach(canvas, takeOver, redraw) {
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = ({ buttons, shiftKey, movementX: dx, movementY: dy }) => {
      if (!buttons) return;
      if (shiftKey || buttons !== 1) {
        const scale_m = this.distance_m * FIELD_OF_VIEW_RAD / canvas.clientHeight;
        const step = new DOMMatrix().rotate(-this.turn_deg).transformPoint({ x: -dx, y: dy });
        this.target_m[0] += step.x * scale_m;
        this.target_m[1] += step.y * scale_m;
        takeOver();
      } else {
        this.turn_deg += 0.4 * dx;
        this.tilt_deg = clamp(this.tilt_deg - 0.3 * dy, 0, 87);
      }
      redraw();
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.distance_m = clamp(this.distance_m * Math.exp(event.deltaY / 800), 0.4, 3000);
      takeOver();
      redraw();
    };
  }

  // Ease towards a view of all the points, or leap to it if `elapsed_s` is infinite.
  follow(points_m, least_m, aspect, elapsed_s) {
    const middle_m = [0, 1].map((axis) => {
      const values = points_m.map((point) => point[axis]);
      return (Math.min(...values) + Math.max(...values)) / 2;
    });
    const reach_m = Math.max(...points_m.map(([x, y]) => Math.hypot(x - middle_m[0], y - middle_m[1])));
    const wanted_m = (reach_m + least_m) / Math.tan(FIELD_OF_VIEW_RAD / 2) / Math.min(aspect, 1);
    // Quicker for one robot, which may be running.
    const share = 1 - Math.exp(-elapsed_s / (points_m.length > 1 ? FOLLOW_S : FOLLOW_S / 6));
    middle_m.forEach((value, axis) => (this.target_m[axis] += share * (value - this.target_m[axis])));
    this.distance_m += share * (wanted_m - this.distance_m);
  }

  // From the world to clip space.
  matrix(aspect) {
    const focal = 1 / Math.tan(FIELD_OF_VIEW_RAD / 2);
    const [near, far] = [this.distance_m / 20, this.distance_m * 50];
    const [a, b] = [(near + far) / (near - far), 2 * near * far / (near - far)];
    return new DOMMatrix([focal / aspect, 0, 0, 0, 0, focal, 0, 0, 0, 0, a, -1, 0, 0, b, 0])
      .translate(0, 0, -this.distance_m)
      .rotate(-this.tilt_deg, 0, 0)
      .rotate(0, 0, this.turn_deg)
      .translate(...this.target_m.map((value) => -value));
  }
}
