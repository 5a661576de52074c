export default function ({ data, setStateValue }) {
  const page = getComputedStyle(document.querySelector(".stApp"));
  const dark = page.colorScheme === "dark";
  const map = document.querySelector(".st-key-map-frame");
  const size = map?.clientHeight ? [map.clientWidth, map.clientHeight] : null;
  const sizes = { ...data.sizes, [data.view]: data.sizes[data.view] ?? size };
  if (dark !== data.dark || (size && !data.sizes[data.view])) setStateValue("seen", { dark, sizes });

  // The map repaints in the next frame; the next position should not overtake it.
  requestAnimationFrame(() => window.dispatchEvent(new Event("caseheat:drawn")));
}
