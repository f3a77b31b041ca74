// Asks the kernel for a beat while it can be seen, and only once the last one has been answered.

const CHECK_MS = 100;
const GIVE_UP_MS = 30000;

export default {
  render({ model, el }) {
    let due = 0;
    const answered = () => (due = Date.now() + 1000 * model.get("seconds"));
    model.on("msg:custom", answered);
    model.on("change:seconds", answered);
    const timer = setInterval(() => {
      if (Date.now() < due || document.hidden || !el.checkVisibility()) return;
      due = Date.now() + GIVE_UP_MS;
      model.send({});
    }, CHECK_MS);
    return () => clearInterval(timer);
  },
};
