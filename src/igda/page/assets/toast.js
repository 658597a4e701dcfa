// A short message. A problem stays until it is dismissed, or the next message comes.

import { button, fill, h } from "dom.js";

const TOAST_MS = 4000;
export const toasts = h("div", { class: "toasts", "aria-live": "polite" });

export function toast(text, { problem = false } = {}) {
  const dismiss = () => message.remove();
  const message = h(
    "div",
    { class: problem ? "toast problem" : "toast", role: problem ? "alert" : "status" },
    h("span", {}, text),
    problem && button("Dismiss", dismiss),
  );
  fill(toasts, problem ? [] : [...toasts.querySelectorAll(".problem")], message);
  if (!problem) setTimeout(dismiss, TOAST_MS);
}

export const clearToasts = () => fill(toasts);
