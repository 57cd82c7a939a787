const MOST_PRINTED = 1000; // with more rows than this, only those on the screen are printed
const byId = (id) => document.getElementById(id);
const numberIn = (text) => parseFloat(text.replace("inf", "Infinity"));
const collator = new Intl.Collator("en", { numeric: true });

for (const link of document.querySelectorAll("a[download]")) {
  link.href = link.closest("figure").querySelector("img").src;
}

// The places of `texts` in rising (1) or falling (-1) order. Empty figures go last.
function order(texts, heading, sign) {
  const ranks = new Map([...new Set(texts)].map((text) => [text, numberIn(text)]));
  if (!heading.classList.contains("figure")) {
    [...ranks.keys()].sort(collator.compare).forEach((text, rank) => ranks.set(text, rank));
  }
  const keys = texts.map((text) => ranks.get(text));
  return [...keys.keys()].sort((a, b) => isNaN(keys[a]) - isNaN(keys[b]) || sign * (keys[a] - keys[b]) || 0);
}

function onSort(table, sort) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sort(heading, sign);
    });
  }
}

for (const table of document.querySelectorAll("table:not(#summary)")) {
  onSort(table, (heading, sign) => {
    const rows = [...table.tBodies[0].rows];
    const texts = rows.map((row) => row.cells[heading.cellIndex].textContent);
    table.tBodies[0].append(...order(texts, heading, sign).map((place) => rows[place]));
  });
}

// A test of a cell's text, from a choice or from numbers and ranges such as "2, 5:7, 9:".
function testOf(field) {
  field.setCustomValidity("");
  if (!field.value.trim()) return () => true;
  if (field.tagName === "SELECT") return (text) => text === field.value;
  const ranges = field.value.split(",").filter((item) => item.trim()).map((item) => {
    const [low, high = low, ...more] = item.split(":").map((end) => end.trim());
    return more.length ? [NaN] : [Number(low || -Infinity), Number(high || Infinity)];
  });
  if (ranges.flat().some(Number.isNaN)) field.setCustomValidity("write numbers or ranges, such as 2, 5:7");
  return (text) => ranges.some(([low, high]) => low <= numberIn(text) && numberIn(text) <= high);
}

// The table of scenarios holds one page of its rows. All of them are in the file, compressed.
async function lookUpScenarios() {
  const bytes = Uint8Array.from(atob(byId("rows").textContent), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { columns, colours } = await new Response(unpacked).json();
  const table = byId("summary"), form = byId("filters"), fields = [...form.querySelectorAll("[data-column]")];
  const size = Number(byId("rows").dataset.page), model = table.tBodies[0].rows[0].cloneNode(true);
  const verdicts = columns[fields.find((field) => field.name === "verdict").dataset.column];
  let sorted = [...columns[0].keys()], found = sorted, first = 0;

  function rowAt(place) {
    const row = model.cloneNode(true), dot = row.querySelector("i");
    columns.forEach((column, n) => (row.cells[n].textContent = column[place].replace("± ", "±\u00a0")));
    dot.style.background = colours[columns[0][place]];
    row.cells[0].prepend(dot);
    row.classList.toggle("low", verdicts[place] === "falls short");
    return row;
  }

  function show(start = first, count = size) {
    const places = found.slice(start, start + count), text = (number) => number.toLocaleString("en");
    table.tBodies[0].replaceChildren(...places.map(rowAt));
    const wrong = fields.find((field) => field.validationMessage);
    const chosen = fields.filter((field) => field.value).map((field) => `${field.name} = ${field.value}`);
    const rows = places.length ? `Rows ${text(start + 1)} to ${text(start + places.length)} of ${text(found.length)}` : "No rows";
    byId("count").value = wrong
      ? `For ${wrong.name}, ${wrong.validationMessage}`
      : rows + (chosen.length ? ` with ${chosen.join("; ")}` : "");
    byId("earlier").disabled = start === 0;
    byId("later").disabled = start + count >= found.length;
    byId("earlier").hidden = byId("later").hidden = found.length <= size;
  }

  function turnTo(start) {
    show((first = start));
    table.parentNode.scrollTop = 0;
  }

  function filter() {
    const tests = fields.map((field) => [columns[field.dataset.column], testOf(field)]);
    found = sorted.filter((place) => tests.every(([column, test]) => test(column[place])));
    turnTo(0);
  }

  onSort(table, (heading, sign) => {
    sorted = order(columns[heading.cellIndex], heading, sign);
    filter();
  });
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("earlier").addEventListener("click", () => turnTo(first - size));
  byId("later").addEventListener("click", () => turnTo(first + size));
  addEventListener("beforeprint", () => found.length <= MOST_PRINTED && show(0, MOST_PRINTED));
  addEventListener("afterprint", () => show());
  show();
  form.toggleAttribute("hidden", false); // a parameter of that name would hide the property
}

lookUpScenarios();
