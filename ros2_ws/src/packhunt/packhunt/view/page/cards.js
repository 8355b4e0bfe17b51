// The score, and a card for each robot.

import { isLive } from "./buttons.js";
import { $, copy, notice, write } from "./dom.js";

const OUTCOMES = { captured: "captured", escaped: "escaped", timeout: "timed out" };

const minutes = (time_s) => `${Math.floor(time_s / 60)}:${String(Math.floor(time_s % 60)).padStart(2, "0")}`;

export function showScore({ status, clock_s, scores }) {
  write($("#status"), status);
  write($("#clock"), clock_s === null ? "" : minutes(clock_s));
  $("#score").hidden = !scores.length;
  if (!scores.length) return;
  const { tally } = scores.at(-1);
  write($("#tally"), Object.entries(OUTCOMES).map(([key, words]) => `${tally[key] ?? 0} ${words}`).join(", "));
  scores.toReversed().forEach(({ number, outcome, duration_s }, index) => {
    const item = $("#outcomes").children[index] ?? $("#outcomes").appendChild(document.createElement("li"));
    item.className = outcome;
    write(item, `Hunt ${number + 1}: ${OUTCOMES[outcome]} after ${duration_s.toFixed(1)} s`);
  });
}

export function showCards(figures, picked, pick) {
  const reserve = figures.filter((figure) => figure.in_reserve).map((figure) => figure.name);
  notice("#reserve", reserve.length ? `In reserve: ${reserve.join(", ")}` : "");
  figures.forEach((figure, index) => {
    const card = $("#robots").children[index] ?? $("#robots").appendChild(copy("#card"));
    card.onclick = () => pick(figure.name === picked ? null : figure.name);
    $(".name", card).ariaPressed = figure.name === picked;
    showCard(figure, card);
  });
}

function showCard(figure, card) {
  const { report } = figure;
  card.style.setProperty("--own", figure.colour);
  write($(".name", card), figure.name);
  const charge = report && ["predator", "prey"].includes(figure.role)
    ? `, ${Math.round(100 * report.charge)}%${report.charging ? " charging" : ""}` : "";
  write($(".facts", card), (figure.in_reserve ? "in reserve" : figure.role) + charge);
  const ruling = $(".ruling", card);
  ruling.dataset.need = isLive(figure) ? report.ruling : "silent";
  write(ruling, ruling.dataset.need === "none" ? "needs met" : ruling.dataset.need);
  let reason = report?.reason ?? "Not heard from yet";
  if (report && !isLive(figure)) reason = `Silent for ${figure.silent_s.toFixed(0)} s. Before that: ${reason}`;
  write($(".reason", card), reason);
  const bars = $(".needs", card);
  Object.entries(report?.needs ?? {}).forEach(([level, need], index) => {
    const bar = bars.children[index] ?? bars.appendChild(copy("#need"));
    write($("span", bar), (bar.dataset.need = level));
    $("progress", bar).value = need;
  });
}
