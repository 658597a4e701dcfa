// Pan and zoom, by wheel, drag, buttons and keys. A point p is drawn at p * scale + (x, y).

import { button, h, hasModifier } from "dom.js";

const DRAG_PIXELS = 4;
const ZOOM_STEP = 1.4;
const KEY_PANS = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** Until the user moves it, the view keeps fitting its content. */
  moved = false;

  /** `fitted` gives the {x, y, scale} that shows everything. */
  constructor(surface, { fitted, draw, resized = () => this.settle(), largest }) {
    this.remark = h("p.remark");
    this.element = h("div.viewport", surface, this.#buttons(), this.remark);
    Object.assign(this, { surface, fitted, draw, largest });
    surface.setAttribute("tabindex", 0);
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    surface.addEventListener("pointerdown", (event) => this.#drag(event));
    surface.addEventListener("keydown", (event) => this.#key(event));
    new ResizeObserver(() => this.isShown && resized()).observe(this.element);
  }

  get width() {
    return this.element.clientWidth;
  }

  get height() {
    return this.element.clientHeight;
  }

  get isShown() {
    return this.width > 0;
  }

  settle() {
    if (!this.moved) Object.assign(this, this.fitted());
    this.draw();
  }

  fit() {
    this.moved = false;
    this.settle();
  }

  /** Puts a point in the middle, at no less than this scale. */
  look(x, y, scale) {
    this.scale = Math.max(this.scale, scale);
    this.#move(this.width / 2 - x * this.scale, this.height / 2 - y * this.scale);
  }

  place(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #move(x, y) {
    Object.assign(this, { x, y, moved: true });
    this.draw();
  }

  #zoom(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const scale = Math.min(Math.max(this.scale * factor, this.fitted().scale / 2), this.largest);
    const growth = scale / this.scale;
    this.scale = scale;
    this.#move(x - (x - this.x) * growth, y - (y - this.y) * growth);
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? 30 * event.deltaY : event.deltaY;
    this.#zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), this.place(event));
  }

  #drag(down) {
    if (down.button !== 0) return;
    const { x, y } = this;
    const done = new AbortController();
    const { signal } = done;
    const follow = (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (!this.surface.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < DRAG_PIXELS)
        return;
      this.surface.setPointerCapture(event.pointerId);
      this.#move(x + dx, y + dy);
      // The click that ends a drag selects nothing.
      addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal });
    };
    addEventListener("pointermove", follow, { signal });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => setTimeout(() => done.abort()), { signal });
    }
  }

  #key(event) {
    if (hasModifier(event)) return;
    const pan = KEY_PANS[event.key];
    if (pan) this.#move(this.x + pan[0], this.y + pan[1]);
    else if (["+", "="].includes(event.key)) this.#zoom(ZOOM_STEP);
    else if (event.key === "-") this.#zoom(1 / ZOOM_STEP);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  #buttons() {
    return h(
      "div.zoom.joined",
      button("+", () => this.#zoom(ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("−", () => this.#zoom(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("Fit", () => this.fit()),
    );
  }
}
