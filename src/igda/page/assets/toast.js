// A short message. A problem stays until it is dismissed, or the next problem comes.

import { button, fill, h } from "dom.js";

const TOAST_MS = 4000;
export const toasts = h("div.toasts", { "aria-live": "polite" });

export function toast(text) {
  const message = h("div.toast", { role: "status" }, h("span", text));
  fill(toasts, [...toasts.querySelectorAll(".problem")], message);
  setTimeout(() => message.remove(), TOAST_MS);
}

export function toastError(error) {
  const dismiss = button("Dismiss", () => message.remove());
  const message = h("div.toast.problem", { role: "alert" }, h("span", error.message), dismiss);
  fill(toasts, message);
}

export const clearToasts = () => fill(toasts);
