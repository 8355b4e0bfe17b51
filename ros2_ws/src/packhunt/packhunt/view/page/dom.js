export const $ = (selector, within = document) => within.querySelector(selector);
export const copy = (id) => $(id).content.firstElementChild.cloneNode(true);

// Names and reasons are only ever set as text, and only when they change, or a screen reader repeats them.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function notice(selector, text) {
  const element = $(selector);
  element.hidden = !text;
  write(element.firstElementChild ?? element, text);
}
