// Asks the run how things stand, again and again, and hands that to each part of the page.

import { hideNotices, retireButtons, showNotices } from "./buttons.js";
import { showCards, showScore } from "./cards.js";
import { $, notice, write } from "./dom.js";
import { ask, sleep } from "./link.js";
import { showStick } from "./stick.js";

const POLL_MS = 40;
const RETRY_MS = 500;
const BACKENDS = { sim: "simulation", emulated: "emulated hardware", hardware: "REAL ROBOTS" };
const LOST = "Not connected: the run has ended, or cannot be reached. Trying again.";

let about, frame, scene;
let picked = null;

function pick(name) {
  picked = name;
  $("#follow").checked = true;
  show();
  $("#robots [aria-pressed=true]")?.closest("article").scrollIntoView({ block: "nearest" });
}

function show() {
  write($("#followed"), `Follow ${picked ?? "the robots"}`);
  showScore(frame);
  showCards(frame.figures, picked, pick);
  scene?.show(frame, picked);
}

// Whatever goes wrong with the picture, the buttons and the cards must go on working.
async function openScene() {
  try {
    const { Scene } = await import("./scene.js");
    scene = new Scene(about.stage, $("#picture"), $("#follow"), pick);
    if (frame) show();
  } catch (error) {
    notice("#no-picture", `No picture: ${error.message}`);
    $("#hint").hidden = true;
  }
}

while (!(about = await ask("about"))) {
  notice("#lost", LOST);
  await sleep(RETRY_MS);
}
$("#backend").textContent = BACKENDS[about.backend];
$("#backend").className = about.backend;
$("#scenario").textContent = about.scenario;
openScene();

for (;;) {
  const now = await ask("now");
  const live = now !== null && !now.ended;
  document.body.classList.toggle("lost", !live);
  notice("#lost", now ? "" : LOST);
  showStick(live ? now : null, picked, pick);
  if (now) {
    frame = now.frame;
    show();
  }
  if (now?.ended) break;
  if (now) showNotices(now, about.backend === "sim");
  else hideNotices();
  await sleep(now ? POLL_MS : RETRY_MS);
}
retireButtons();
notice("#ended", "The run has ended.");
document.title = "packhunt: ended";
