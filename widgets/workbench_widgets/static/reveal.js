// Shows masked values for a while. They arrive in a message and live only in this view's elements.

const SHOWN_MS = 60000;

function element(name, textContent = "") {
  return Object.assign(document.createElement(name), { textContent });
}

export default {
  render({ model, el }) {
    // Every view of the widget gets the answer, and only the one that asked may show it.
    const asker = Math.random().toString(36).slice(2);
    const button = Object.assign(element("button"), { type: "button", className: "wb-link" });
    const list = element("dl");
    let timer;
    const show = (parts) => {
      clearTimeout(timer);
      list.replaceChildren(...parts);
      button.textContent = parts.length ? "Hide" : "Reveal";
      button.ariaLabel = `${button.textContent} the masked values of ${model.get("label")}`;
      if (parts.length) timer = setTimeout(show, SHOWN_MS, []);
    };
    button.onclick = () => (list.firstChild ? show([]) : model.send({ asker }));
    model.on("msg:custom", (message) => {
      if (message.asker !== asker) return;
      const parts = message.values.flatMap(([place, value]) => [element("dt", place), element("dd", value)]);
      show(parts.length ? parts : [element("dt", "Nothing that is saved here is masked.")]);
    });
    show([]);
    el.append(button, list);
    return () => show([]);
  },
};
