// Many solids and marks in a few instanced meshes.

import { THREE } from "./three.js";

const lit = new THREE.MeshLambertMaterial();
const flat = new THREE.MeshBasicMaterial();
const faint = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.55, depthWrite: false });
// Each is of unit size.
const GEOMETRIES = {
  box: new THREE.BoxGeometry(),
  cylinder: new THREE.CylinderGeometry(0.5, 0.5, 1, 20).rotateX(Math.PI / 2),
  sphere: new THREE.SphereGeometry(0.5, 12, 8),
  strip: new THREE.PlaneGeometry(),
  ring: new THREE.RingGeometry(0.45, 0.5, 32),
  band: new THREE.RingGeometry(0.36, 0.5, 32),
  arrow: new THREE.CircleGeometry(0.5, 3),
};
export const MATERIALS = { lit, flat, faint };

export const matrixOf = ({ at_m, orientation, size_m = [1, 1, 1] }) => new THREE.Matrix4().compose(
  new THREE.Vector3(...at_m), new THREE.Quaternion(...orientation), new THREE.Vector3(...size_m),
);

export class Shapes extends THREE.Group {
  constructor(material) {
    super();
    this.surface = material;
  }

  // Each item has a shape, a colour and a matrix.
  show(items) {
    const colour = new THREE.Color();
    for (const [shape, geometry] of Object.entries(GEOMETRIES)) {
      const alike = items.filter((item) => item.shape === shape);
      let mesh = this.getObjectByName(shape);
      if (alike.length > (mesh?.instanceMatrix.count ?? 0)) {
        mesh?.removeFromParent().dispose();
        mesh = new THREE.InstancedMesh(geometry, this.surface, 2 * alike.length);
        this.add(Object.assign(mesh, { name: shape, frustumCulled: false }));
      }
      if (!mesh) continue;
      alike.forEach((item, index) => {
        mesh.setMatrixAt(index, item.matrix);
        mesh.setColorAt(index, colour.set(item.colour));
      });
      mesh.count = alike.length;
      mesh.instanceMatrix.needsUpdate = mesh.instanceColor.needsUpdate = true;
    }
    return this;
  }
}
