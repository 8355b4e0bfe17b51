// Stop, reset, pause and resume, and what the robots say of them.

import { $, notice } from "./dom.js";
import { sleep, tell } from "./link.js";

const RETRY_MS = 250;
let ended = false;
let retrying = false;

// Only a stop is sent again: anything else could set robots going long after it was meant.
async function stop() {
  if (ended || (await tell("stop")) || retrying) return;
  retrying = $("#reset").disabled = true;
  notice("#failed", "The stop has not reached the run, and is being sent again. The robots may be moving.");
  while (!ended && !(await tell("stop"))) await sleep(RETRY_MS);
  retrying = $("#reset").disabled = false;
  notice("#failed", "");
}

async function press(command) {
  const sent = await tell(command);
  if (!retrying) notice("#failed", sent ? "" : `The ${command} may not have been sent. The robots may be moving.`);
}

// On the way down too: a hand in a hurry slides off a button before it lets go.
$("#stop").onpointerdown = $("#stop").onclick = stop;
addEventListener("keydown", (event) => event.key === "Escape" && stop());
$("#reset").onclick = () => confirm("Release the emergency stop of every robot?") && press("reset");
$("#pause").onclick = () => press("pause");
$("#resume").onclick = () => press("resume");

export const isLive = (figure) => figure.report !== null && figure.silent_s === null;
const names = (figures) =>
  figures.slice(0, 6).map((figure) => figure.name).join(", ") + (figures.length > 6 ? ", ..." : "");

export function showNotices({ frame, stop_sent, pause_sent }, simulated) {
  const figures = frame.figures.filter((figure) => figure.obeys);
  const others = figures.filter((figure) => !(isLive(figure) && figure.report.emergency_stop));
  const stopped = figures.length - others.length;
  let words = "";
  if (others.length === 0) words = "Emergency stop: every robot reports it.";
  else if (stop_sent) words = `Emergency stop sent, but not confirmed by ${names(others)}.`;
  else if (stopped) words = `Emergency stop: ${stopped} of ${figures.length} robots report it.`;
  notice("#stopped", words);
  $("#stopped").classList.toggle("by-all", others.length === 0);

  const moving = figures.filter((figure) => !isLive(figure) || figure.report.state !== "stopped");
  if (!pause_sent) words = "";
  else if (simulated) words = "Paused: the simulation stands still, and robots report when it resumes.";
  else if (moving.length) words = `Pause sent, but not confirmed by ${names(moving)}.`;
  else words = "Paused: every robot reports that it has stopped.";
  notice("#paused", words);
  $("#resume").disabled = !pause_sent; // A button of its own, or a double click would resume.
}

export function hideNotices() {
  notice("#stopped", "");
  notice("#paused", "");
}

export function retireButtons() {
  ended = true;
  hideNotices();
  notice("#failed", "");
  for (const button of $("nav").children) button.disabled = true;
}
