// Draws the figure that the model holds, with the kernel's own copy of plotly.js.

const CONFIG = { displayModeBar: false };
// Every chart gets its own copy of this module, so the library is shared through the page.
const LIBRARY = Symbol.for("agent-workbench:plotly");
// Loading it holds the browser up for half a second, so the figures around the first chart are drawn before that.
const ASK_AFTER_MS = 100;

function load(buffers) {
  return new Promise((resolve, reject) => {
    const src = URL.createObjectURL(new Blob(buffers, { type: "text/javascript;charset=utf-8" }));
    const script = Object.assign(document.createElement("script"), { src, onerror: reject });
    script.onload = () => {
      URL.revokeObjectURL(src);
      resolve(window.Plotly);
    };
    document.head.append(script);
  });
}

export default {
  render({ model, el }) {
    let Plotly;
    let asking;
    const plot = el.appendChild(document.createElement("div"));
    plot.style.height = "100%";

    async function draw() {
      const { data, layout } = structuredClone(model.get("spec"));
      if (!data || !plot.checkVisibility()) return;
      if (!window[LIBRARY]) {
        asking ??= setTimeout(() => model.send({}), ASK_AFTER_MS);
        return;
      }
      Plotly = await window[LIBRARY];
      // Redrawing in place keeps parts of the chart before, such as the ticks of daily bars, so only a live one does.
      const method = layout.uirevision ? Plotly.react : Plotly.newPlot;
      await method(plot, data, { ...layout, width: plot.clientWidth, height: plot.clientHeight }, CONFIG);
      plot.removeAllListeners?.("plotly_click");
      plot.on?.("plotly_click", ({ points: [point] }) => {
        if (point.data.type === "bar" && point.data.orientation !== "h") model.send({ clicked: point.x });
      });
    }

    model.on("msg:custom", (_, buffers) => (window[LIBRARY] ??= load(buffers)).then(draw));
    model.on("change:spec", draw);
    const sizes = new ResizeObserver(draw);
    sizes.observe(plot);
    return () => {
      clearTimeout(asking);
      sizes.disconnect();
      Plotly?.purge(plot);
    };
  },
};
