// The replay from above. It shows only robots that share a frame with the chosen one.

const MAP_MARGIN = 30,
  MAX_NAMED = 16,
  CROWDED = 40,
  MAX_TRAIL_POINTS = 1500;

function drawMap(canvas, { bag, robot: chosen, time_s, from_s, to_s }) {
  const { pen, width, height } = fresh(canvas);
  const frame = chosen.frame ?? bag.robots.find((robot) => robot.frame !== null)?.frame;
  const robots = bag.robots.filter((robot) => robot.frame !== null && robot.frame === frame);
  if (!robots.length)
    return label(pen, "This bag holds no positions.", width / 2, height / 2, "center");
  const arena = robots[0].radius_m ? bag.arena : null;
  const [xs, ys] = ["x_m", "y_m"].map((axis, n) =>
    arena
      ? (arena.map?.corners_m.map((corner_m) => corner_m[n]) ?? [
          -arena.cell_m,
          (arena.cells[n] + 1) * arena.cell_m,
        ])
      : extent(robots.map((robot) => (robot[axis] ??= extent([robot.series[axis]])))).map(
          (end, k) => end + k - 0.5,
        ),
  );
  const scale = Math.min(
    (width - 2 * MAP_MARGIN) / (xs[1] - xs[0]),
    (height - MAP_MARGIN) / (ys[1] - ys[0]),
  );
  const at = (x_m, y_m) => [
    width / 2 + (x_m - (xs[0] + xs[1]) / 2) * scale,
    height / 2 - 7 - (y_m - (ys[0] + ys[1]) / 2) * scale,
  ];
  const around = ([low, high], pixels) =>
    [-1, 1].map((side) => (low + high + (side * pixels) / scale) / 2);
  if (arena) drawFloor(pen, at, xs, ys);
  else drawFloor(pen, at, around(xs, width - 2 * MAP_MARGIN), around(ys, height - MAP_MARGIN));
  const belief = arena && bag.search?.beliefs.findLast(([at_s]) => at_s <= time_s);
  const hunting = bag.rounds.some(([, start_s, end_s]) => start_s <= belief?.[0] && time_s <= end_s);
  if (belief && hunting) drawBelief(pen, at, scale, belief[1]);
  if (arena) drawArena(pen, at, scale, arena);
  else label(pen, `frame: ${frame}`, width - MAP_MARGIN - 6, 20, "right");

  // Trails start with the hunt, since robots may have been carried to their starts.
  const round = bag.rounds.findLastIndex(([, start_s]) => start_s <= time_s);
  const now = frameAt(bag, time_s);
  const [first, last] = (
    bag.rounds.length ? (bag.rounds[round]?.slice(1) ?? [time_s, time_s]) : [from_s, to_s]
  ).map((end_s) => frameAt(bag, end_s));
  const place = ({ series }, n) =>
    (series.x_m[n] ?? null) === null ? null : at(series.x_m[n], series.y_m[n]);
  const trail = (robot, a, b) => {
    const stride = Math.ceil((b - a + 1) / MAX_TRAIL_POINTS);
    return Array.from({ length: (b - a) / stride + 1 }, (_, n) => place(robot, a + n * stride));
  };
  for (const robot of robots) {
    stroke(pen, trail(robot, Math.min(now, last), last - 1), `${robot.colour}55`, 1.5, [3, 4]);
    stroke(
      pen,
      trail(robot, first, Math.min(now, last - 1)),
      robot.colour,
      robot === chosen ? 2.5 : 1.5,
    );
  }
  for (const robot of arena ? robots : []) {
    const [x_m, y_m] = (bag.search?.seen_m[robot.name] ?? []).map((series) => series[now]);
    if ((x_m ?? null) === null || !place(robot, now)) continue;
    stroke(pen, [place(robot, now), at(x_m, y_m)], robot.colour, 1, [1, 3]);
    disc(pen, ...at(x_m, y_m), 0.22 * scale, `${robot.colour}44`);
  }
  const shown = robots.filter((robot) => place(robot, now));
  const prey = shown.filter((robot) => robot.role === "prey");
  for (const robot of shown) {
    const radius = Math.max((robot.radius_m ?? 0) * scale, 5),
      [x, y] = place(robot, now);
    const need = spellAt(robot, time_s)?.[2] ?? "none",
      yaw = robot.series.yaw_rad[now] ?? 0;
    if (need !== "none") disc(pen, x, y, radius + 6, `${needColour(need)}77`);
    disc(pen, x, y, radius, robot.colour);
    stroke(
      pen,
      [
        [x, y],
        [x + (radius + 5) * Math.cos(yaw), y - (radius + 5) * Math.sin(yaw)],
      ],
      INK,
      1.5,
    );
    if (shown.length > MAX_NAMED && robot !== chosen) continue;
    // Predators crowd round a prey, so their names go on the far side, and its own gives way.
    const apart = (other) => Math.hypot(...place(other, now).map((pixel, n) => pixel - [x, y][n]));
    const near = (others) =>
      others.find((other) => other !== robot && apart(other) < radius + CROWDED);
    if (robot.role === "prey" && near(shown)) continue;
    const [dx, dy] = near(prey)
      ? place(near(prey), now).map((pixel, n) => [x, y][n] - pixel)
      : [0, -1];
    const side = Math.abs(dx) > Math.abs(dy) ? Math.sign(dx) : 0,
      reach = radius + 8;
    label(
      pen,
      robot.name,
      x + side * reach,
      y + (side ? 0 : Math.sign(dy) * (reach + 3)),
      ["right", "center", "left"][side + 1],
      INK,
    );
  }
}

function drawBelief(pen, at, scale, [[x_m, y_m], side_m, columns, levels]) {
  pen.fillStyle = PREY;
  [...levels].forEach((level, n) => {
    const corner = at(x_m + (n % columns) * side_m, y_m + (Math.floor(n / columns) + 1) * side_m);
    pen.globalAlpha = level / 25;
    pen.fillRect(...corner, side_m * scale, side_m * scale);
  });
  pen.globalAlpha = 1;
}

function drawFloor(pen, at, xs, ys) {
  const [left, bottom] = at(xs[0], ys[0]),
    [right, top] = at(xs[1], ys[1]);
  const count = (span) => (8 * span) / Math.max(xs[1] - xs[0], ys[1] - ys[0]);
  pen.fillStyle = "#fafbfc";
  pen.fillRect(left, top, right - left, bottom - top);
  for (const x_m of ticks(...xs, count(xs[1] - xs[0]))) {
    stroke(pen, [at(x_m, ys[0]), at(x_m, ys[1])], GRID);
    label(pen, `${x_m} m`, at(x_m, 0)[0], bottom + 12, "center");
  }
  for (const y_m of ticks(...ys, count(ys[1] - ys[0]))) {
    stroke(pen, [at(xs[0], y_m), at(xs[1], y_m)], GRID);
    label(pen, y_m, left - 6, at(0, y_m)[1], "right");
  }
}

function drawArena(pen, at, scale, arena) {
  const { cells, cell_m, obstacles, docks_m, geofence_m, map } = arena;
  const box = ([x0, y0], [x1, y1]) => [at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1), at(x0, y0)];
  const inset = (n) =>
    box(
      [n * cell_m, n * cell_m],
      cells.map((count) => (count - n) * cell_m),
    );
  for (const [boxes, colour] of [
    [arena.keepout_m, "#f4c7c3"],
    [map?.walls_m ?? [], "#8993a0"],
  ]) {
    pen.fillStyle = colour;
    pen.beginPath();
    for (const [x_m, y_m, half_x_m, half_y_m] of boxes)
      pen.rect(...at(x_m - half_x_m, y_m + half_y_m), 2 * half_x_m * scale, 2 * half_y_m * scale);
    pen.fill();
  }
  stroke(pen, map ? box(...map.corners_m) : inset(-1), INK, 2.5);
  if (arena.has_edge) {
    const [x, y] = at(cell_m, cell_m);
    stroke(pen, inset(1), `${PREY}77`, 1, [6, 4]);
    label(pen, "escape line", x + 2, y + 9, "left", `${PREY}aa`);
  }
  if (geofence_m) stroke(pen, box(...geofence_m), NEEDS.safety, 1.5, [2, 3]);
  for (const dock_m of docks_m)
    disc(pen, ...at(...dock_m), Math.max(0.12 * scale, 5), `${NEEDS.basic}77`);
  for (const { at_m, size_m, radius_m, mapped } of obstacles) {
    const [x, y] = at(...at_m),
      [wide, deep] = (size_m ?? [0, 0]).map((side) => side * scale);
    disc(pen, x, y, (radius_m ?? 0) * scale, mapped ? "#8993a0" : "#c5ccd4");
    pen.fillRect(x - wide / 2, y - deep / 2, wide, deep);
  }
}

function disc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, Math.abs(radius), 0, 2 * Math.PI);
  pen.fill();
}
