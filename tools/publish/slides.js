// Deal the cells out to 1280×720 slides, and turn them. Fonts differ between machines, so this is
// done here by measuring, with every solution and hint unfolded.
const ROOM = 650; // pixels, inside a slide's padding
// A picture grows to fill its slide, shrinks a little to share one, and more only if it must.
const LARGEST = 1.5, SHARING = 0.85, SMALLEST = 0.6;
const slides = [];

function newSlide() {
  const slide = document.body.appendChild(document.createElement("section"));
  slide.className = "slide";
  slide.innerHTML = '<div class="content"></div>';
  slides.push(slide);
  return slide.firstChild;
}

function fits(content, scale = SHARING) {
  for (const img of content.querySelectorAll(".output img[width]"))
    img.style.width = `${img.getAttribute("width") * scale}px`;
  return content.offsetHeight <= ROOM;
}

// Split a cell in two, before one of its paragraphs or outputs, and return the second half.
function split(cell, child) {
  const rest = cell.cloneNode(false), children = [...cell.children];
  rest.append(...children.slice(children.indexOf(child)));
  return rest;
}

// A cell's last paragraph usually introduces the code after it, so it follows that to a new slide.
function carryLead(before, content) {
  const lead = before.lastElementChild, above = lead.previousElementSibling;
  if (!lead.matches("p") || above?.matches("h1, h2, h3") || !(above || before.previousSibling)) return;
  const carried = split(before, lead);
  content.prepend(carried);
  if (!fits(content)) {
    before.append(lead);
    carried.remove();
  }
}

function place(cell) {
  const before = slides.at(-1).firstChild.lastChild;
  let content = slides.at(-1).firstChild;
  content.append(cell);
  if (fits(content, cell.querySelector(".output img") ? SHARING : 1)) return;
  if (before) {
    content = newSlide();
    content.append(cell);
    if (cell.matches(".code-cell")) carryLead(before, content);
  }
  // If it is too long even for a slide of its own, keep what fits and go on with the rest.
  const rest = cell.cloneNode(false);
  while (!fits(content) && cell.children.length > 1) rest.prepend(cell.lastElementChild);
  if (rest.children.length) {
    newSlide();
    place(rest);
  }
}

function deal() {
  const cells = [...document.querySelectorAll(".cell")];
  const folds = [...document.querySelectorAll("details")];
  for (const fold of folds) fold.open = true;
  for (const cell of cells) cell.remove();
  let turn = true, asked = false;
  while (cells.length) {
    const cell = cells.shift();
    const heading = cell.querySelector(":scope > :not(h2) + :is(h2, h3)");
    if (heading) cells.unshift(split(cell, heading));
    if (turn || cell.firstElementChild.matches("h2, h3")) newSlide();
    // Keep a prediction's answer back: veil a result, and end the slide before the prose.
    if (asked && cell.matches(".code-cell:not(.widget)")) cell.classList.add("veiled");
    place(cell);
    turn = cell.matches(".widget, .solution") || asked;
    asked = cell.textContent.includes("Predict.");
  }
  slides.forEach((slide, i) => {
    let scale = LARGEST;
    while (!fits(slide.firstChild, scale) && scale > SMALLEST) scale -= 0.05;
    slide.dataset.foot = `${document.title} · ${i + 1}/${slides.length}`;
  });
  for (const fold of folds) fold.open = false;
}

const current = () => slides.findIndex(slide => slide.matches(".current"));

function show(wanted) {
  const i = Math.max(0, Math.min(slides.length - 1, wanted));
  slides.forEach((slide, j) => slide.classList.toggle("current", i === j));
  history.replaceState(null, "", `#${i + 1}`);
}

function forward() {
  const slide = slides[current()];
  const solution = slide.querySelector(".solution details:not([open])");
  const veiled = slide.querySelector(".veiled:has(.output)");
  if (solution) solution.open = true;
  else if (veiled) veiled.classList.remove("veiled");
  else show(current() + 1);
}

const back = () => show(current() - 1);
const follow = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
const resize = () => document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
const KEYS = {
  ArrowRight: forward, ArrowDown: forward, PageDown: forward, " ": forward,
  ArrowLeft: back, ArrowUp: back, PageUp: back,
  Home: () => show(0), End: () => show(Infinity),
  f: () => document.documentElement.requestFullscreen(),
};

addEventListener("load", () => {
  deal();
  resize();
  follow();
  addEventListener("resize", resize);
  addEventListener("hashchange", follow);
  addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
    event.preventDefault();
    KEYS[event.key]();
  });
  addEventListener("click", event => {
    if (event.target.closest("a, summary") || getSelection().toString()) return;
    (event.clientX < innerWidth / 3 ? back : forward)();
  });
});
