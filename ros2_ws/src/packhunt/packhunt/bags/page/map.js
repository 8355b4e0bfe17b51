// The replay from above, drawn by Leaflet. It shows the robots that share the chosen one's frame.

const MAX_NAMED = 8,
  MAX_TRAIL_POINTS = 1500,
  PAIRED_S = 0.5,
  MAX_SCAN_AGE_S = 5;

const map = L.map("map", {
  crs: L.CRS.Simple,
  minZoom: -10,
  maxZoom: 11,
  zoomSnap: 0,
  keyboard: false,
  attributionControl: false,
  zoomAnimation: false,
  preferCanvas: true,
}).setView([0, 0], 5);
L.control.scale({ imperial: false }).addTo(map);
const [floor, moving] = [L.featureGroup().addTo(map), L.layerGroup().addTo(map)];
map.createPane("grid").style.zIndex = 300;

const at = ([x_m, y_m]) => [y_m, x_m];
const line = (points, color, weight, more = {}) =>
  L.polyline(points, { color, weight, interactive: false, ...more });
const filled = (fillColor, fillOpacity = 1) => ({ stroke: false, fillColor, fillOpacity });
const disc = (at_m, radius, ...fill) => L.circle(at(at_m), { radius, ...filled(...fill) });
const dot = (at_m, radius, style) => L.circleMarker(at(at_m), { radius, ...style });
const ring = (at_m, radius, color) => dot(at_m, radius, { color, weight: 2, fill: false });
const ahead = ([x_m, y_m, yaw], by_m) => [x_m + by_m * Math.cos(yaw), y_m + by_m * Math.sin(yaw)];
const outline = ([x0, y0], [x1, y1]) => [[y0, x0], [y0, x1], [y1, x1], [y1, x0], [y0, x0]];
const box = ([x_m, y_m, half_x_m, half_y_m]) =>
  outline([x_m - half_x_m, y_m - half_y_m], [x_m + half_x_m, y_m + half_y_m]);
const boxes = (rows, ...fill) =>
  L.polygon(rows.map(box), { ...filled(...fill), fillRule: "nonzero", smoothFactor: 0 });
const tag = (at_m, text, more) =>
  L.tooltip({ permanent: true, direction: "top", offset: [0, -2], ...more })
    .setLatLng(at(at_m))
    .setContent(element("span", {}, text));

function framed({ bag, robot }) {
  const frame = robot.frame ?? bag.robots.find((one) => one.frame !== null)?.frame;
  return { frame, robots: bag.robots.filter((one) => one.track && one.frame === frame) };
}

/** What does not move. It also brings all of that into view. */
function drawFloor(view) {
  const { bag } = view,
    { frame, robots } = framed(view);
  const layers = robots[0]?.radius_m && bag.arena ? arenaLayers(bag.arena) : [];
  if (bag.grid && (bag.grid.frame === frame || !robots.length)) {
    const picture = `data:image/png;base64,${bag.grid.png}`;
    layers.push(L.imageOverlay(picture, bag.grid.corners_m.map(at), { pane: "grid" }));
  }
  floor.clearLayers();
  layers.forEach((layer) => floor.addLayer(layer));
  const bounds = L.latLngBounds([]);
  for (const robot of robots) {
    for (const [one, move] of [[robot, (pose) => pose], ...ghostOf(robot, view)])
      bounds.extend(trail(one, 0, Infinity, move).flat());
  }
  // Room for what a lidar sees.
  const margin_m = robots.some((robot) => robot.scans) && !layers.length ? 2 : 0.3;
  if (bounds.isValid())
    for (const [corner, side] of [[bounds.getSouthWest(), -1], [bounds.getNorthEast(), 1]])
      bounds.extend([corner.lat + side * margin_m, corner.lng + side * margin_m]);
  if (layers.length) bounds.extend(floor.getBounds());
  map.invalidateSize();
  if (bounds.isValid()) map.fitBounds(bounds, { padding: [6, 6], animate: false });
  const elsewhere = bag.robots.filter((robot) => robot.track).length - robots.length;
  byId("caption").textContent = !robots.length
    ? "This bag holds no sound positions."
    : `Frame: ${frame}.` + (elsewhere ? ` ${elsewhere} in other frames: pick one to see it.` : "");
}

function arenaLayers({ cells, cell_m, obstacles, docks_m, geofence_m, keepout_m, ...arena }) {
  const inset = (n) => outline([n * cell_m, n * cell_m], cells.map((all) => (all - n) * cell_m));
  return [
    keepout_m.length && boxes(keepout_m, "#f4c7c3"),
    arena.map?.walls_m.length && boxes(arena.map.walls_m, WALL),
    line(arena.map ? outline(...arena.map.corners_m) : inset(-1), INK, 2),
    arena.has_edge && line(inset(1), `${PREY}77`, 1, { dashArray: "6 4" }),
    geofence_m && line(outline(...geofence_m), NEEDS.safety, 1.5, { dashArray: "2 3" }),
    ...docks_m.map((dock_m) => disc(dock_m, 0.12, NEEDS.basic, 0.5)),
    ...obstacles.map(({ at_m, size_m, radius_m, mapped }) => {
      const fill = [WALL, mapped ? 1 : 0.5];
      if (!size_m) return disc(at_m, radius_m, ...fill);
      return boxes([[...at_m, size_m[0] / 2, size_m[1] / 2]], ...fill);
    }),
  ].filter(Boolean);
}

/** Its pieces, which dropouts part. */
function trail({ track }, from_s, to_s, move = (pose) => pose) {
  const [first, last] = [Math.max(rowAt(track, from_s), 0), rowAt(track, Math.min(to_s, 1e12))];
  const stride = Math.ceil((last - first + 1) / MAX_TRAIL_POINTS),
    pieces = [[]];
  for (let row = first; row <= last; row++) {
    if ((row - first) % stride === 0 || track.last[row] || row === last)
      pieces.at(-1).push(at(move([track.x_m[row], track.y_m[row], 0])));
    if (track.last[row]) pieces.push([]);
  }
  return pieces.filter((piece) => piece.length);
}

/** None or one: its twin in the overlaid run, and what takes the twin's poses to this map. */
function ghostOf(robot, view) {
  const twin = twinOf(robot, view);
  if (!twin?.track) return [];
  const start = (one, bag) =>
    poseAt(one, Math.max(startOf(bag), unpacked(one.track).time_s[0])) ?? [0, 0, 0];
  const [to, from] = view.aligned
    ? [start(robot, view.bag), start(twin, view.other)]
    : [view.other, view.bag].map(({ origin_m }) => [...origin_m, 0]);
  const [cos, sin] = [Math.cos(to[2] - from[2]), Math.sin(to[2] - from[2])];
  const move = ([x_m, y_m, yaw]) => {
    const [dx_m, dy_m] = [x_m - from[0], y_m - from[1]];
    return [to[0] + cos * dx_m - sin * dy_m, to[1] + sin * dx_m + cos * dy_m, yaw + to[2] - from[2]];
  };
  return [[twin, move]];
}

/** Where its twin is at this moment, or null. */
function ghostPose(robot, view) {
  const [twin, move] = (robot.track && ghostOf(robot, view)[0]) ?? [];
  const pose = twin && poseAt(twin, view.time_s + view.lead_s);
  return pose ? move(pose) : null;
}

function drawMoment(view) {
  const { bag, time_s } = view,
    { frame, robots } = framed(view);
  // Trails start with the hunt, since robots may have been carried to their starts.
  const round = bag.rounds.findLast(([, start_s]) => start_s <= time_s);
  const [from_s, to_s] = bag.rounds.length
    ? (round?.slice(1) ?? [time_s, time_s])
    : [view.from_s, view.to_s];
  const belief = bag.beliefs.findLast(([at_s]) => from_s <= at_s && at_s <= time_s);
  const detailed = robots.length > MAX_NAMED ? robots.filter((one) => one === view.robot) : robots;
  const layers = [
    ...(belief && time_s <= to_s ? beliefLayers(belief[1]) : []),
    ...detailed.flatMap((robot) => [...scanLayers(robot, time_s), ...aimLayers(robot, time_s)]),
    ...robots.flatMap((robot) => [
      ...planLayers(robot, frame, time_s),
      line(trail(robot, Math.min(time_s, to_s), to_s), robot.colour, 1.5, { opacity: 0.2 }),
      line(trail(robot, from_s, Math.min(time_s, to_s)), robot.colour, robot === view.robot ? 3 : 1.5),
      ...ghostLayers(robot, view, from_s, to_s),
    ]),
    ...robots.flatMap((robot) => bodyLayers(robot, view, detailed.includes(robot))),
    ...pairLayers(robots, view),
  ];
  moving.clearLayers();
  layers.forEach((layer) => moving.addLayer(layer));
}

function bodyLayers(robot, view, named) {
  const pose = poseAt(robot, view.time_s);
  if (!pose) return [];
  const pixel_m = 2 ** -map.getZoom(),
    radius = Math.max((robot.radius_m ?? 0) / pixel_m, 5);
  const [, , doing, need = "none"] = spanAt(robot.spells, view.time_s) ?? [];
  const label = robot === view.robot && robot.aims && doing ? doing.split(/[:(]/)[0] : "";
  const crowded = (other) => {
    const there = other !== robot && other.track && poseAt(other, view.time_s);
    return there && Math.hypot(there[0] - pose[0], there[1] - pose[1]) < 32 * pixel_m;
  };
  const shown = robot === view.robot || (named && !view.bag.robots.some(crowded));
  return [
    need !== "none" && dot(pose, radius + 5, filled(needColour(need), 0.45)),
    dot(pose, radius, filled(robot.colour)).on("mousedown", () => choose(robot)),
    line([pose, ahead(pose, (radius + 5) * pixel_m)].map(at), INK, 1.5),
    shown && tag(pose, label ? `${robot.name}: ${label}` : robot.name),
  ].filter(Boolean);
}

function ghostLayers(robot, view, from_s, to_s) {
  const pose = ghostPose(robot, view);
  return ghostOf(robot, view).flatMap(([twin, move]) => {
    const until_s = view.bag.rounds.length ? to_s + view.lead_s : Infinity;
    const pieces = trail(twin, from_s + view.lead_s, until_s, move);
    const dashed = line(pieces, robot.colour, 1.5, { dashArray: "5 5", kind: "overlay" });
    return pose ? [dashed, ring(pose, 6, robot.colour)] : [dashed];
  });
}

function scanLayers({ scans, colour }, time_s) {
  const row = rowAt(scans, time_s);
  if (row < 0 || time_s - scans.time_s[row] > MAX_SCAN_AGE_S) return [];
  const beams = scans.ranges_cm.length / scans.time_s.length;
  const [x_m, y_m, first, step] = scans.heads.subarray(4 * row);
  const hits = [...scans.ranges_cm.subarray(row * beams, (row + 1) * beams)].flatMap((cm, n) => {
    const hit = at(ahead([x_m, y_m, first + n * step], cm / 100));
    return cm && hit.every(Number.isFinite) ? [hit] : [];
  });
  // Canvas draws no line of no length.
  const dashes = hits.map(([y, x]) => [[y, x], [y, x + 2 ** -map.getZoom()]]);
  return [line(dashes, colour, 2.5, { opacity: 0.7, smoothFactor: 0, kind: "scan" })];
}

/** Where its tactic leads, and what it has seen move. */
function aimLayers(robot, time_s) {
  const { aims, seen_m, colour } = robot,
    row = rowAt(aims, time_s);
  const pose = poseAt(robot, time_s),
    layers = [];
  const [aim_m, spotted_m] = [
    row < 0 ? [NaN] : [aims.x_m[row], aims.y_m[row]],
    seen_m?.map((series) => valueAt(series, time_s)) ?? [NaN],
  ];
  if (pose && aim_m.every(Number.isFinite))
    layers.push(line([pose, aim_m].map(at), colour, 1.5, { dashArray: "4 4", kind: "aim" }), ring(aim_m, 3, colour));
  if (pose && spotted_m.every(Number.isFinite))
    layers.push(line([pose, spotted_m].map(at), colour, 1, { dashArray: "1 3" }), disc(spotted_m, 0.22, colour, 0.25));
  return layers;
}

function planLayers({ plans, goals }, frame, time_s) {
  if (frame !== (plans?.frame ?? "map")) return [];
  const goal = goals.findLast(({ start_s }) => start_s <= time_s),
    row = rowAt(plans, time_s);
  const layers = goal?.at_m
    ? [ring(goal.at_m, 8, "#2f7d57"), tag(goal.at_m, `goal ${goal.number}`, { direction: "bottom", offset: [0, 4] })]
    : [];
  if (row < 0) return layers;
  const size = plans.points_m.length / plans.time_s.length,
    flat = plans.points_m.subarray(row * size, (row + 1) * size);
  const points = Array.from({ length: size / 2 }, (_, n) => [flat[2 * n + 1], flat[2 * n]]);
  return flat.every(Number.isFinite) ? [line(points, "#2f7d57", 2, { kind: "plan" }), ...layers] : layers;
}

function beliefLayers([[x_m, y_m], side_m, columns, levels]) {
  const squares = Array.from({ length: 10 }, () => []);
  [...levels].forEach((level, n) => {
    const [column, row] = [(n % columns) + 0.5, Math.floor(n / columns) + 0.5];
    squares[level].push([x_m + column * side_m, y_m + row * side_m, side_m / 2, side_m / 2]);
  });
  return squares.flatMap((rows, level) => (level && rows.length ? [boxes(rows, PREY, level / 25)] : []));
}

/** Round the moment of a robot's closest approach: it, and what it came close to. */
function pairLayers(robots, { time_s, robot: chosen }) {
  const near = robots.filter(({ closest }) => closest && Math.abs(closest.time_s - time_s) < PAIRED_S);
  near.sort((a, b) => a.closest.distance_m - b.closest.distance_m);
  const robot = near.includes(chosen) ? chosen : near[0];
  if (!robot) return [];
  const { to, distance_m } = robot.closest;
  const pair = [robot, ...robots.filter(({ name }) => name === to)];
  const poses = pair.map((one) => poseAt(one, time_s)).filter(Boolean);
  if (!poses.length) return [];
  const radius = Math.max((robot.radius_m ?? 0) * 2 ** map.getZoom(), 5) + 4;
  const lowest = poses.reduce((a, b) => (a[1] < b[1] ? a : b));
  const style = { className: "pair", direction: "bottom", offset: [0, radius] };
  return [
    ...poses.map((pose) => ring(pose, radius, NEEDS.safety)),
    line(poses.map(at), NEEDS.safety, 2),
    tag(lowest, `${robot.name} to ${to}: ${distance_m.toFixed(3)} m`, style),
  ];
}
