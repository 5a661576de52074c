function build(root, headings) {
  const table = root.appendChild(document.createElement("table"));
  const head = table.createTHead().insertRow();
  for (const heading of headings) {
    head.appendChild(document.createElement("th")).textContent = heading;
  }
  head.cells[0].colSpan = 2;
  table.createTBody();
  return table;
}

function addRow(body, cells) {
  const row = body.insertRow();
  row.insertCell().append(document.createElement("button"));
  row.insertCell().append(document.createElement("div"));
  cells.forEach(() => row.insertCell());
  return row;
}

// Rows are reused, which keeps the scroll position and the keyboard's focus as the data changes.
export default function ({ parentElement, data, setTriggerValue }) {
  const table = parentElement.querySelector("table") ?? build(parentElement, data.headings);
  const body = table.tBodies[0];
  while (body.rows.length > data.rows.length) body.deleteRow(-1);
  data.rows.forEach(([rank, colour, bar, cells], position) => {
    const row = body.rows[position] ?? addRow(body, cells);
    const button = row.querySelector("button");
    const chosen = rank === data.chosen;
    button.textContent = rank;
    button.style.background = colour;
    button.setAttribute("aria-pressed", chosen);
    row.querySelector("div").style.cssText = `width: ${100 * bar}%; background: ${colour}`;
    cells.forEach((text, column) => (row.cells[column + 2].textContent = text));
    row.onclick = () => setTriggerValue("rank", rank);
    if (chosen && !row.className) row.scrollIntoView({ block: "nearest" });
    row.className = chosen ? "chosen" : "";
  });
}
