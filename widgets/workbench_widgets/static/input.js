// Inputs whose values travel only in messages, so that no saved notebook holds them.

const TYPING_PAUSE_MS = 250;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function field(model, name, properties) {
  const common = { spellcheck: false, autocomplete: "off", disabled: model.get("disabled"), ariaLabel: model.get("label") };
  return element(name, { ...common, ...properties });
}

function textInput(model, value, report) {
  const kind = model.get("kind");
  const properties = { value, placeholder: model.get("placeholder") };
  const input = kind === "secret"
    ? field(model, "input", { ...properties, type: "password", autocomplete: "new-password" })
    : field(model, "textarea", { ...properties, rows: Math.min(value.split("\n").length, 14) });
  let timer;
  input.onchange = () => {
    clearTimeout(timer);
    report(input.value);
  };
  if (kind === "secret") input.onfocus = () => input.select();
  if (kind === "file") {
    input.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(input.onchange, TYPING_PAUSE_MS);
    };
  }
  return [input];
}

function entriesInput(model, entries, report) {
  const isMap = model.get("kind") === "map";
  const names = element("datalist", { id: `wb-${Math.random().toString(36).slice(2)}` });
  const rows = element("div", { className: "wb-entries" });
  const send = () => {
    const typed = [...rows.children].map((row) => [...row.querySelectorAll("input")].map((input) => input.value));
    const filled = typed.filter((entry) => entry.some(Boolean));
    report(isMap ? filled : filled.flat());
  };
  const addRow = (entry) => {
    const inputs = entry.map((value, index) =>
      field(model, "input", { value, onchange: send, placeholder: isMap ? ["Name", "Value"][index] : "" }));
    inputs[0].setAttribute("list", names.id);
    inputs[0].onfocus = () => names.replaceChildren(...model.get("suggestions").map((value) => element("option", { value })));
    const remove = field(model, "button", { type: "button", textContent: "×", ariaLabel: "Remove", title: "Remove" });
    const row = element("div", {}, ...inputs, remove);
    remove.onclick = () => {
      row.remove();
      send();
    };
    rows.append(row);
    return inputs[0];
  };
  entries.forEach((entry) => addRow(isMap ? entry : [entry]));
  const add = field(model, "button", { type: "button", textContent: "+ Add", ariaLabel: `Add to ${model.get("label")}` });
  add.onclick = () => addRow(isMap ? ["", ""] : [""]).focus();
  return [rows, add, names];
}

export default {
  render({ model, el }) {
    const build = ["list", "map"].includes(model.get("kind")) ? entriesInput : textInput;
    model.on("msg:custom", ({ value }) => el.replaceChildren(...build(model, value, (typed) => model.send({ value: typed }))));
    model.send({ ready: true });
  },
};
