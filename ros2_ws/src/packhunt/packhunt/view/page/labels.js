// A name over each robot.

import { write } from "./dom.js";
import { THREE } from "./three.js";

const FEW_ROBOTS = 8;
const HEIGHT_PX = 20;
const LETTER_PX = 7.5;
const REACH_PX = 36;

export class Labels {
  constructor(parent, above_m) {
    Object.assign(this, { parent, above_m, elements: new Map(), placed: [] });
  }

  show(figures, picked, camera) {
    const { clientWidth, clientHeight } = this.parent;
    for (const element of this.elements.values()) element.hidden = true;
    this.placed = [];
    for (const figure of figures.toSorted((a, b) => (b.name === picked) - (a.name === picked))) {
      const { name, colour, report, silent_s, in_reserve, body: { at_m } } = figure;
      const seen = new THREE.Vector3(at_m[0], at_m[1], at_m[2] + this.above_m).project(camera);
      if (Math.max(...seen.toArray().map(Math.abs)) > 1) continue;
      const [x, y] = [clientWidth * (1 + seen.x) / 2, clientHeight * (1 - seen.y) / 2];
      const need = silent_s === null && report?.ruling !== "none" ? report?.ruling : null;
      const note = in_reserve ? "reserve" : (figures.length <= FEW_ROBOTS || name === picked) && need;
      const text = note ? `${name} · ${note}` : name;
      const width = LETTER_PX * text.length + 14;
      // A label steps up out of the way of the others. In a throng, the cards have to do.
      const isFree = (top) => this.placed.every((other) =>
        Math.abs(other.top - top) >= HEIGHT_PX || Math.abs(other.x - x) > (other.width + width) / 2);
      const top = [1, 1.5, 2, 2.5, 3].map((rows) => y - rows * HEIGHT_PX).find(isFree);
      this.placed.push({ name, x, y, top: top ?? -Infinity, width });
      if (top === undefined) continue;
      if (!this.elements.has(name)) this.elements.set(name, this.parent.appendChild(document.createElement("span")));
      const element = this.elements.get(name);
      write(element, text);
      element.hidden = false;
      element.className = `label ${name === picked ? "picked" : ""} ${need === "safety" ? "unsafe" : ""}`;
      element.style.setProperty("--own", colour);
      element.style.translate = `calc(${x}px - 50%) ${top}px`;
    }
  }

  // The robot whose label is at that point, or else the nearest within a finger's reach.
  nameAt(x, y) {
    const away = (one) => Math.hypot(one.x - x, one.y - y);
    const under = (one) => Math.abs(one.x - x) < one.width / 2 && y >= one.top && y < one.top + HEIGHT_PX;
    const near = this.placed.filter((one) => away(one) < REACH_PX).sort((a, b) => away(a) - away(b));
    return (this.placed.find(under) ?? near[0])?.name ?? null;
  }
}
