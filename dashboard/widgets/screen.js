export default function ({ data, setStateValue }) {
  const page = getComputedStyle(document.querySelector(".stApp"));
  const dark = page.colorScheme === "dark";
  const map = document.querySelector(".st-key-map-frame");
  const size = map?.clientHeight ? [map.clientWidth, map.clientHeight] : null;
  if (dark !== data.dark || (size && !data.measured)) setStateValue("seen", { dark, size });

  // The map repaints in the next frame; the next position should not overtake it.
  requestAnimationFrame(() => window.dispatchEvent(new Event("caseheat:drawn")));
}
