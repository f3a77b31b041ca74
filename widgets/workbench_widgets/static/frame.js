// What a window does in the browser alone: its keys, filling the tab, and the busy bar.

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const FOCUSABLE = "button:enabled, summary, input:enabled, select:enabled, textarea:enabled";

const focusable = (within) => [...within.querySelectorAll(FOCUSABLE)].filter((each) => each.checkVisibility());
const openReview = (root) => root.querySelector(".wb-review:not(.wb-hidden)");

function expand(root, on) {
  // Only the top layer escapes the notebook's scrolling and containment.
  root.popover = on ? "manual" : null;
  if (on) root.showPopover();
}

function step(items, by) {
  items.at((items.indexOf(document.activeElement) + by) % items.length)?.focus();
}

function onKey(root, event) {
  const { key, target } = event;
  const review = openReview(root);
  const list = target.closest(".wb-rail, .wb-results");
  if (review && key === "Escape") review.querySelector(".wb-bar > button").click();
  else if (review && key === "Tab") step(focusable(review), event.shiftKey ? -1 : 1);
  else if (key === "Escape" && root.popover) expand(root, false);
  else if (list && key in STEPS) step(focusable(list), STEPS[key]);
  else if (key === "Tab" && !event.shiftKey && target.closest(".wb-rail")) focusable(root.querySelector(".wb-main"))[0]?.focus();
  else if (key === "ArrowDown" && target.closest(".wb-search")) root.querySelector(".wb-results button")?.focus();
  else if (key === "/" && !target.matches("input, textarea, select")) root.querySelector(".wb-search input")?.focus();
  else if (key === "s" && (event.ctrlKey || event.metaKey)) {
    // A field sends what was typed when it loses the focus.
    const save = (review ?? root.querySelector(".wb-bar.wb-pending:not(.wb-hidden)"))?.querySelector(".wb-primary");
    (save ?? root).focus();
    if (!review) save?.click();
  } else return;
  event.preventDefault();
}

function followReview(root) {
  const review = root.querySelector(".wb-review");
  if (!review) return requestAnimationFrame(() => root.isConnected && followReview(root));
  let before;
  review.role = "dialog";
  review.ariaLabel = "Review";
  new MutationObserver(() => {
    if (!openReview(root)) return before?.isConnected && before.checkVisibility() ? before.focus() : root.focus({ preventScroll: true });
    before = document.activeElement;
    // Not the button that saves, which a held Enter key would press.
    review.querySelector(".wb-bar > button").focus({ preventScroll: true });
  }).observe(review, { attributeFilter: ["class"] });
}

function attach(el) {
  const root = el.closest(".wb");
  if (!root) return requestAnimationFrame(() => attach(el));
  // Without this, a key pressed on a button would run one of the notebook's shortcuts.
  root.dataset.lmSuppressShortcuts = "true";
  root.tabIndex = -1;
  root.addEventListener("keydown", (event) => onKey(root, event), { capture: true });
  root.addEventListener("click", ({ target }) => target.closest(".wb-expand") && expand(root, !root.popover));
  followReview(root);
}

export default {
  render({ model, el }) {
    model.on("msg:custom", ({ busy }) => el.toggleAttribute("data-busy", busy));
    attach(el);
  },
};
