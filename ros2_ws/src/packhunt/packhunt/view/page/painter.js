// Draws boxes, cylinders and spheres with WebGL.

const VERTEX = `#version 300 es
uniform mat4 camera, model;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
out vec3 place, facing;
void main() {
  place = (model * vec4(position, 1)).xyz;
  facing = mat3(model) * normal;
  gl_Position = camera * vec4(place, 1);
}`;
const FRAGMENT = `#version 300 es
precision highp float;
uniform vec3 colour;
uniform float grid_m;  // Paint on the floor is unlit, and ruled this far apart.
in vec3 place, facing;
out vec4 pixel;
void main() {
  float light;
  if (grid_m > 0.) {
    vec2 cells = place.xy / grid_m, per_pixel = fwidth(cells);
    vec2 pixels = abs(fract(cells - .5) - .5) / per_pixel;
    float line = 1. - min(min(pixels.x, pixels.y), 1.);
    light = 1. - .14 * line * (1. - smoothstep(.02, .25, length(per_pixel)));
  } else {
    light = .8 + .32 * dot(normalize(facing), normalize(vec3(-.35, -.5, .8)));
  }
  pixel = vec4(colour * light, 1);
}`;
const SIDES = 20;
// These press a solid onto the floor: straight down, and along the light.
const FLAT = new DOMMatrix().scale(1, 1, 0);
const SHADOW = new DOMMatrix([1, 0, 0, 0, 0, 1, 0, 0, 0.44, 0.62, 0, 0, 0, 0, 0, 1]);
const SHADOW_COLOUR = "#cfd5dd";

// Each mesh is of unit size, as a list of triangles' corners: position, then normal.
const quad = (a, b, c, d) => [a, b, c, a, c, d].flat();

function box() {
  return [0, 1, 2].flatMap((axis) => [-1, 1].flatMap((sign) => {
    const turned = (vector) => vector.map((_, index) => vector[(index + axis) % 3]);
    const corner = (u, v) => [...turned([sign / 2, u / 2, v / 2]), ...turned([sign, 0, 0])];
    return quad(corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1));
  }));
}

// `profile` is a list of [radius, z, outward part of the normal, upward part].
function lathe(profile) {
  const corner = ([radius, z, out, up], side) => {
    const [cos, sin] = [Math.cos, Math.sin].map((wave) => wave(2 * Math.PI * side / SIDES));
    return [radius * cos, radius * sin, z, out * cos, out * sin, up];
  };
  return profile.slice(1).flatMap((high, row) => [...Array(SIDES).keys()].flatMap((side) => quad(
    corner(profile[row], side), corner(profile[row], side + 1), corner(high, side + 1), corner(high, side),
  )));
}

const MESHES = {
  box: box(),
  cylinder: lathe([
    [0, -0.5, 0, -1], [0.5, -0.5, 0, -1], [0.5, -0.5, 1, 0], [0.5, 0.5, 1, 0], [0.5, 0.5, 0, 1], [0, 0.5, 0, 1],
  ]),
  sphere: lathe([...Array(11).keys()].map((row) => {
    const [out, up] = [Math.sin(Math.PI * row / 10), -Math.cos(Math.PI * row / 10)];
    return [out / 2, up / 2, out, up];
  })),
};

export function pose({ at_m, orientation: [x, y, z, w] }) {
  const angle_deg = 2 * Math.atan2(Math.hypot(x, y, z), w) * 180 / Math.PI;
  return new DOMMatrix().translate(...at_m).rotateAxisAngle(x, y, z, angle_deg);
}

export class Painter {
  constructor(canvas) {
    const gl = (this.gl = canvas.getContext("webgl2"));
    if (!gl) throw new Error("this browser has no WebGL 2");
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    this.uniforms = Object.fromEntries(
      ["camera", "model", "colour", "grid_m"].map((name) => [name, gl.getUniformLocation(program, name)]),
    );
    this.ranges = {};
    let first = 0;
    for (const [shape, mesh] of Object.entries(MESHES)) {
      this.ranges[shape] = [first, mesh.length / 6];
      first += mesh.length / 6;
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(Object.values(MESHES).flat()), gl.STATIC_DRAW);
    for (const attribute of [0, 1]) {
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, 12 * attribute);
    }
  }

  // `floor` is painted in order. `standing` holds pairs of a solid and the frame that it is given in.
  paint(camera, floor, grid_m, standing) {
    const { gl, uniforms } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(uniforms.camera, false, camera.toFloat32Array());
    gl.disable(gl.DEPTH_TEST);
    gl.uniform1f(uniforms.grid_m, grid_m);
    for (const solid of floor) this.draw(solid, FLAT, solid.colour);
    for (const [solid, frame] of standing) this.draw(solid, SHADOW.multiply(frame), SHADOW_COLOUR);
    gl.enable(gl.DEPTH_TEST);
    gl.uniform1f(uniforms.grid_m, 0);
    for (const [solid, frame] of standing) this.draw(solid, frame, solid.colour);
  }

  draw(solid, frame, colour) {
    const { gl, uniforms } = this;
    const model = frame.multiply(pose(solid)).scale(...solid.size_m);
    gl.uniformMatrix4fv(uniforms.model, false, model.toFloat32Array());
    gl.uniform3fv(uniforms.colour, [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255));
    gl.drawArrays(gl.TRIANGLES, ...this.ranges[solid.shape]);
  }
}
