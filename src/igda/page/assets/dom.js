// Builds elements. Strings only ever become text nodes, so no data is read as markup.

const SVG = "http://www.w3.org/2000/svg";

/** Gives a function of a tag with its classes, such as "p.quiet", any attributes, and children. */
function builder(create) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    if (classes.length) element.setAttribute("class", classes.join(" "));
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value !== false && value != null)
        element.setAttribute(name, value === true ? "" : value);
    }
    return fill(element, children);
  };
}

export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS(SVG, tag));

/** Replaces the children. Nested lists are flattened; false, null and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export const link = (label, onclick) => button(label, onclick, { class: "link" });
export const legendKey = (sample, text) => h("span.key", sample, text);

/**
 * Shows one element an item. Those that stay are not rebuilt, and keep their focus and typing.
 * One that holds an unsaved draft outlives its item, marked as outdated.
 */
export function reconcile(parent, items, keyOf, make) {
  const keys = items.map((item) => JSON.stringify(keyOf(item)));
  const wanted = new Set(keys);
  const kept = new Map();
  for (const child of [...parent.children]) {
    const isOutdated = child.classList.toggle("outdated", !wanted.has(child.dataset.key));
    if (!isOutdated) kept.set(child.dataset.key, child);
    else if (!child.querySelector(".draft")) child.remove();
  }
  let next = parent.firstElementChild;
  items.forEach((item, position) => {
    const child = kept.get(keys[position]) ?? make(item);
    child.dataset.key = keys[position];
    while (next?.matches(".outdated")) next = next.nextElementSibling;
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  });
}

export const folded = (summary, content) => h("details", h("summary", summary), content);

/** Names with their values. Those that have none are left out. */
export function definitions(values, attributes = {}) {
  const given = Object.entries(values).filter(([, value]) => value);
  const items = given.map(([name, value]) => [h("dt", name), h("dd", value)]);
  return h("dl", attributes, items);
}

export const dataCells = (contents) => contents.map((content) => h("td", content));

export function table(headings, rows, attributes) {
  const head = headings.map((text) => h("th", { scope: "col" }, text));
  const body = rows.map((row) => h("tr", dataCells(row)));
  return h("table", attributes, h("thead", h("tr", head)), h("tbody", body));
}

export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

export function isTyping(event) {
  return event.target.matches(
    "textarea, select, input:is([type=text], [type=search], [type=number])",
  );
}

/** Gives a function that fills `element` once its content is loaded. Only the latest load counts. */
export function loader(element) {
  let latest = 0;
  return async (loading, draw) => {
    const mine = ++latest;
    element.setAttribute("aria-busy", "true");
    const show = await Promise.resolve(loading).then(
      (value) => () => draw(value),
      (error) => () => h("p.problem", error.message),
    );
    if (mine !== latest) return;
    fill(element, show());
    element.removeAttribute("aria-busy");
  };
}
