// Says that the kernel has gone, and how to get the window back.

// Jupyter marks a widget after a restart or a crash, but not after a shutdown.
const DISCONNECTED = "jupyter-widgets-disconnected";
const NOTICE = `<p class="wb-note wb-warning" role="alert"><span><b>This window has stopped, because its kernel was
  restarted or shut down.</b> To get it back, click the cell that opened it and press <b>Shift+Enter</b>.
  What you saved is in your files. Changes that were still pending were not written.</span></p>`;

export default {
  render({ model, el }) {
    function show() {
      el.innerHTML = NOTICE;
      // An expanded window would cover the cell.
      el.closest(".wb")?.removeAttribute("popover");
    }
    const followMark = () => el.classList.contains(DISCONNECTED) && show();
    const marks = new MutationObserver(followMark);
    marks.observe(el, { attributeFilter: ["class"] });
    followMark();
    const kernel = model.widget_manager?.kernel;
    kernel?.disposed?.connect(show);
    return () => {
      marks.disconnect();
      kernel?.disposed?.disconnect(show);
    };
  },
};
