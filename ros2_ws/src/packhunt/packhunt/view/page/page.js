// The buttons, the notices and a card for each robot. Names and reasons are only ever set as text.

const POLL_MS = 40;
const RETRY_MS = 500;
const TIMEOUT_MS = 2000;
const BACKENDS = { sim: "simulation", emulated: "emulated hardware", hardware: "REAL ROBOTS" };

const $ = (selector, within = document) => within.querySelector(selector);
const copy = (id) => $(id).content.firstElementChild.cloneNode(true);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

async function ask(name, method = "GET") {
  const response = await fetch(name, { method, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return method === "GET" ? response.json() : null;
}

function notice(selector, text) {
  const element = $(selector);
  element.hidden = !text;
  const words = element.firstElementChild ?? element;
  if (words.textContent !== text) words.textContent = text; // Or a screen reader repeats it.
}

function press(command) {
  ask(command, "POST").then(
    () => notice("#failed", ""),
    () => notice("#failed", `The ${command} may not have been sent. The robots may be moving.`),
  );
}

// On the way down too: a hand in a hurry slides off a button before it lets go.
$("#stop").onpointerdown = $("#stop").onclick = () => press("stop");
addEventListener("keydown", (event) => event.key === "Escape" && press("stop"));
$("#reset").onclick = () => confirm("Release the emergency stop of every robot?") && press("reset");
$("#pause").onclick = () => press("pause");
$("#resume").onclick = () => press("resume");

const isLive = (figure) => figure.report !== null && figure.silent_s === null;
const names = (figures) =>
  figures.slice(0, 6).map((figure) => figure.name).join(", ") + (figures.length > 6 ? ", ..." : "");

function showNotices({ frame, stop_sent, pause_sent }, simulated) {
  const figures = frame.figures.filter((figure) => figure.obeys);
  // A paused simulation has no clock, so nobody reports, and the last reports still hold.
  const frozen = simulated && pause_sent && !figures.some(isLive);
  const others = figures.filter((figure) => !(figure.report?.emergency_stop && (frozen || isLive(figure))));
  const stopped = figures.length - others.length;
  let words = "";
  if (others.length === 0) words = "Emergency stop: every robot reports it.";
  else if (stop_sent) words = `Emergency stop sent, but not confirmed by ${names(others)}.`;
  else if (stopped) words = `Emergency stop: ${stopped} of ${figures.length} robots report it.`;
  notice("#stopped", words);
  $("#stopped").classList.toggle("by-all", others.length === 0);

  const moving = figures.filter((figure) => !isLive(figure) || figure.report.state !== "stopped");
  if (!pause_sent) words = "";
  else if (frozen) words = "Paused: the simulation stands still, and robots report when it resumes.";
  else if (simulated) words = "Pause sent.";
  else if (moving.length) words = `Pause sent, but not confirmed by ${names(moving)}.`;
  else words = "Paused: every robot reports that it has stopped.";
  notice("#paused", words);
  $("#resume").disabled = !pause_sent; // A button of its own, or a double click would resume.
}

function showCard(figure, card, pausedWorld) {
  const { report } = figure;
  const current = isLive(figure) || (report !== null && pausedWorld);
  $("i", card).style.background = figure.colour;
  $(".name", card).textContent = figure.name;
  const charge = report && ["predator", "prey"].includes(figure.role)
    ? `, ${Math.round(100 * report.charge)}%${report.charging ? " charging" : ""}` : "";
  $(".facts", card).textContent = figure.role + charge;
  const ruling = $(".ruling", card);
  ruling.dataset.need = current ? report.ruling : "silent";
  ruling.textContent = ruling.dataset.need === "none" ? "needs met" : ruling.dataset.need;
  let reason = report?.reason ?? "Not heard from yet";
  if (report && !current) reason = `Silent for ${figure.silent_s.toFixed(0)} s. Before that: ${reason}`;
  $(".reason", card).textContent = reason;
  const bars = $(".needs", card);
  Object.entries(report?.needs ?? {}).forEach(([level, need], index) => {
    const bar = bars.children[index] ?? bars.appendChild(copy("#need"));
    $("span", bar).textContent = bar.dataset.need = level;
    $("progress", bar).value = need;
  });
}

// Whatever goes wrong with the picture, the buttons and the cards must go on working.
async function openScene(stage) {
  try {
    const { Scene } = await import("./scene.js");
    return new Scene(stage, $("#solids"), $("#overlay"), $("#follow"));
  } catch (error) {
    $("#hint").textContent = `No picture: ${error.message}`;
    return null;
  }
}

let about, scene;
for (;;) {
  about ??= await ask("about").catch(() => null);
  const now = about && (await ask("now").catch(() => null));
  document.body.classList.toggle("lost", now === null);
  $("#lost").hidden = now !== null;
  if (now === null) {
    notice("#stopped", "");
    notice("#paused", "");
    await sleep(RETRY_MS);
    continue;
  }
  const simulated = about.backend === "sim";
  if (scene === undefined) {
    $("#backend").textContent = BACKENDS[about.backend];
    $("#backend").className = about.backend;
    $("#scenario").textContent = about.scenario;
    scene = await openScene(about.stage);
  }
  $("#status").textContent = now.frame.status;
  showNotices(now, simulated);
  now.frame.figures.forEach((figure, index) => {
    const card = $("#robots").children[index] ?? $("#robots").appendChild(copy("#card"));
    showCard(figure, card, simulated && now.pause_sent);
  });
  scene?.show(now.frame);
  await sleep(POLL_MS);
}
