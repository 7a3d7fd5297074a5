// The photo, its field marks and a description. Pointing at one of them lights up what it is linked to.

const SIGNS = { supports: "✓", contradicts: "✗", unclear: "?", hidden: "–" };
const SAYINGS = { supports: "supports it", contradicts: "contradicts it", unclear: "leaves it open", hidden: "is not in view" };

function overall(verdicts) {
  const said = new Set(Object.values(verdicts));
  if (said.has("supports") !== said.has("contradicts")) return said.has("supports") ? "supports" : "contradicts";
  return said.size === 1 && said.has("hidden") ? "hidden" : "unclear";
}

export default function ({ parentElement, data }) {
  const root = freshRoot(parentElement, "guide");
  const top = element("div", root, "top");
  const frame = framedPicture(element("div", top, "stage"), data, "The bird with its part boxes");
  const list = element("div", top, "parts");
  const heading = element("div", root, "heading");
  const cloud = element("div", root, "phrases");
  const region = element("div", frame, "region");
  const ofPart = [];
  let ofPhrase = [];

  function judge(chip, verdict) {
    chip.dataset.verdict = verdict;
    chip.firstChild.textContent = SIGNS[verdict];
  }

  function light({ part, phrase, box } = {}) {
    root.classList.toggle("pointing", Boolean(part || phrase));
    for (const { name, node } of ofPart) node.classList.toggle("lit", phrase ? name in phrase.parts : name === part);
    for (const own of ofPhrase) {
      const verdict = own.phrase.parts[part];
      own.chip.classList.toggle("lit", own.phrase === phrase || verdict === "supports" || verdict === "contradicts");
      judge(own.chip, verdict ?? overall(own.phrase.parts));
    }
    region.hidden = !box;
    if (box) place(region, box, data.view);
  }

  // Focus serves the keyboard and touch screens.
  function pointable(node, target) {
    node.tabIndex = 0;
    for (const type of ["pointerover", "focusin"]) {
      node.addEventListener(type, (event) => {
        event.stopPropagation();
        light(target);
      });
    }
    node.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && light());
    node.addEventListener("blur", () => light());
    return node;
  }

  function link(node, { name, colour }) {
    node.dataset.part = name;
    node.style.setProperty("--part", colour);
    ofPart.push({ name, node: pointable(node, { part: name }) });
    return node;
  }

  // Small boxes go on top, so that each can be pointed at.
  const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  for (const part of data.parts.filter(({ box }) => box).sort((a, b) => area(b) - area(a))) {
    const box = link(place(element("div", frame, "box"), part.box, data.view), part);
    box.tabIndex = -1;
    element("span", box, "tag", part.name);
  }
  for (const part of data.parts) {
    const row = link(element("div", list, "part"), part);
    element("b", row, "", part.name);
    const marks = element("div", row, "marks");
    if (!part.marks?.length) element("span", marks, "quiet", part.box ? "no clear mark" : "not in view");
    for (const { phrase, score, box } of part.marks ?? []) {
      const chip = pointable(element("span", marks, "mark", `${phrase} `), { part: part.name, box });
      element("span", chip, "quiet", `${Math.min(99, Math.round(100 * score))}%`);
    }
  }

  function showPhrases({ phrases }) {
    cloud.replaceChildren();
    if (!phrases.length) element("span", cloud, "quiet", "There is no text here on the bird's looks. Choose another, or write your own on the Describe page.");
    ofPhrase = phrases.map((phrase) => {
      const chip = pointable(element("span", cloud, "phrase"), { phrase });
      element("b", chip);
      element("span", chip, "", phrase.phrase);
      if (phrase.plumage) element("i", chip, "quiet", phrase.plumage);
      chip.title = Object.entries(phrase.parts).map(([part, verdict]) => `The ${part} ${SAYINGS[verdict]}.`).join(" ");
      return { phrase, chip };
    });
    light();
  }

  const choice = element("select", element("label", heading, "", "Phrases from "));
  for (const { title } of data.descriptions) element("option", choice, "", title);
  choice.onchange = () => showPhrases(data.descriptions[choice.selectedIndex]);
  element("span", heading, "quiet", "✓ supported   ✗ contradicted   ? open   – not in view");
  showPhrases(data.descriptions[0]);
}
