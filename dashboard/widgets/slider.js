// One position is on its way at a time, and the newest waits until the page has drawn that one.
// So a drag builds no backlog, and the last position always wins.
const REST_MS = 300;
// A run that failed never reports that it is drawn.
const GIVE_UP_MS = 60000;

const MARKUP = `
  <div class="head">
    <label for="range"></label>
    <input id="number" type="number">
  </div>
  <input id="range" type="range" aria-describedby="help">
  <p id="help"></p>`;

function build(root, data) {
  const slider = document.createElement("div");
  slider.className = "slider";
  slider.innerHTML = MARKUP;
  root.append(slider);
  const range = slider.querySelector("#range");
  const number = slider.querySelector("#number");
  slider.querySelector("label").textContent = data.label;
  slider.querySelector("#help").textContent = data.help;
  number.setAttribute("aria-label", `${data.label}, as a number`);
  for (const input of [range, number]) {
    Object.assign(input, { min: data.low, max: data.high, step: data.step, value: data.value });
  }

  let waiting, underWay, rest, sent;
  const send = () => {
    if (!waiting) return;
    // A slider at rest elsewhere stops the run under way. At the same value, that run may finish.
    if (underWay && (waiting.moving || waiting.value === sent)) return;
    clearTimeout(underWay);
    sent = waiting.value;
    underWay = setTimeout(slider.drawn, GIVE_UP_MS);
    slider.report("position", waiting);
    waiting = null;
  };
  slider.drawn = () => {
    clearTimeout(underWay);
    underWay = null;
    send();
  };
  const moveTo = (value, moving) => {
    clearTimeout(rest);
    if (moving) rest = setTimeout(moveTo, REST_MS, value, false);
    range.value = number.value = value;
    waiting = { value, moving };
    send();
  };
  range.oninput = () => moveTo(range.valueAsNumber, true);
  number.onchange = () => {
    const typed = Number.isNaN(number.valueAsNumber) ? range.valueAsNumber : number.valueAsNumber;
    const value = Number.isInteger(data.step) ? Math.round(typed) : typed;
    moveTo(Math.min(data.high, Math.max(data.low, value)), false);
  };
  return slider;
}

export default function ({ parentElement, data, setStateValue }) {
  const slider = parentElement.querySelector(".slider") ?? build(parentElement, data);
  slider.report = setStateValue;
  window.addEventListener("caseheat:drawn", slider.drawn);
  return () => window.removeEventListener("caseheat:drawn", slider.drawn);
}
