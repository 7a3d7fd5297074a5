// The photo with a description tied to its parts, and below it every mark and phrase.
// Pointing at one of them lights up what it is linked to.

import { calloutsAround } from "./callouts.js";
import { answerPointing } from "./pointing.js";
import { element, framedPicture, freshRoot, percent, place, placeBeside } from "./shapes.js";
import { spotlight } from "./spotlight.js";

/** @import { Patches } from "./pointing.js" */
/** @import { Box, Point } from "./shapes.js" */
/** @import { Verdict } from "./spotlight.js" */
/** @typedef {{phrase: string, kind: string, place: string, score: number, box: Box}} Mark */
/** @typedef {{name: string, colour: string, box: Box | null, marks: Mark[]}} Part */
/** @typedef {{phrase: string, plumage: string | null, parts: Record<string, Verdict>}} Judged */
/** @typedef {{phrase: string, plumage: string | null, verdict: Verdict, kinds: string[], heat: number[] | null}} Tied */
/** @typedef {{title: string, phrases: Judged[] | null, tied: Record<string, Tied[] | undefined>}} Description */
/** @typedef {{phrase: string, chance: string, verdict: Verdict, point: Point, heat: number[]}} Asked */
/** @typedef {{part?: string, phrase?: Judged, box?: Box, site?: string, tied?: Tied}} Target */
/**
 * @typedef {object} Plate
 * @property {string} id The same while only `asked` changes.
 * @property {string} picture
 * @property {Box} view
 * @property {Box} box The bird's, which heat and patches cover.
 * @property {number} columns
 * @property {Patches} patches
 * @property {Part[]} parts
 * @property {Record<string, {part: string, point: Point}>} places Those in view.
 * @property {Description[]} descriptions
 * @property {Asked | null} asked
 */

const SIGNS = { supports: "✓", contradicts: "✗", unclear: "?", hidden: "–" };
const SAYINGS = {
  supports: "supports it",
  contradicts: "contradicts it",
  unclear: "leaves it open",
  hidden: "is not in view",
};
/** @type {[Verdict, string][]} */
const KEY = [
  ["supports", "supported"],
  ["contradicts", "contradicted"],
  ["unclear", "open"],
];
const NO_TEXT = "This text says nothing of the bird's looks. Choose another, or write your own on the Describe page.";

/** @type {WeakMap<ParentNode, {id: string, ask: (asked: Asked | null) => void}>} */
const mounted = new WeakMap();

/**
 * @param {Record<string, Verdict>} verdicts
 * @returns {Verdict}
 */
function overall(verdicts) {
  const said = new Set(Object.values(verdicts));
  if (said.has("supports") !== said.has("contradicts")) return said.has("supports") ? "supports" : "contradicts";
  return said.size === 1 && said.has("hidden") ? "hidden" : "unclear";
}

/**
 * @param {HTMLElement} node Its first child holds the sign.
 * @param {Verdict} verdict
 */
function judge(node, verdict) {
  node.dataset.verdict = verdict;
  Object.assign(node.children[0], { textContent: SIGNS[verdict], role: "img", ariaLabel: verdict });
}

/**
 * @param {HTMLElement} node
 * @param {{phrase: string, plumage?: string | null}} words
 * @param {Verdict} verdict
 */
function writePhrase(node, { phrase, plumage }, verdict) {
  element("b", node, "sign");
  const text = element("span", node, "", phrase);
  if (plumage) element("i", text, "quiet", ` ${plumage}`);
  judge(node, verdict);
  return node;
}

/**
 * @param {HTMLElement} node
 * @param {Mark} mark
 */
function writeMark(node, { phrase, score }) {
  node.append(`${phrase} `);
  element("span", node, "quiet", percent(score));
  return node;
}

/**
 * @param {ParentNode} parent
 * @param {Plate} data
 */
function mount(parent, data) {
  const root = freshRoot(parent, "guide");
  const heading = element("div", root, "heading");
  const plate = element("div", root, "plate");
  const frame = framedPicture(element("div", plate, "stage"), data, "The bird");
  const shine = spotlight(frame, data);
  const pins = element("div", frame);
  const region = element("div", frame, "region");
  const answer = element("div", frame, "asked");
  const callouts = calloutsAround(plate, frame);
  answerPointing(frame, data);
  const below = element("div", root, "below");
  const [markList, phraseList] = [element("div", below, "parts"), element("div", below)];
  element("h3", markList, "", "Field marks in the photo");
  const cloudTitle = element("h3", phraseList);
  const cloud = element("div", phraseList, "phrases");
  /** @type {{name: string, node: HTMLElement}[]} */
  const ofPart = [];
  /** @type {{phrase: Judged, chip: HTMLElement}[]} */
  let ofPhrase = [];
  /** @type {Asked | null} */
  let asked = null;

  /** @param {Target} target */
  function light({ part, phrase, box, site, tied } = {}) {
    const isIdle = !(part || phrase || site);
    root.classList.toggle("pointing", Boolean(part || phrase));
    root.classList.toggle("singling", Boolean(site) || (isIdle && Boolean(asked)));
    for (const { name, node } of ofPart) node.classList.toggle("lit", phrase ? name in phrase.parts : name === part);
    for (const node of root.querySelectorAll("[data-place]")) {
      node.classList.toggle("lit", node.getAttribute("data-place") === site);
    }
    for (const own of ofPhrase) {
      const verdict = part ? own.phrase.parts[part] : undefined;
      own.chip.classList.toggle("lit", own.phrase === phrase || verdict === "supports" || verdict === "contradicts");
      judge(own.chip, verdict ?? overall(own.phrase.parts));
    }
    region.hidden = !box;
    if (box) place(region, box, data.view);
    const lit = isIdle ? asked : tied;
    shine(lit?.heat, lit?.verdict);
    answer.hidden = !(isIdle && asked);
    if (isIdle && asked) placeBeside(answer, asked.point, data.view, 48);
  }

  /**
   * Focus serves the keyboard and touch screens.
   * @param {HTMLElement} node
   * @param {Target} target
   */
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

  /**
   * @param {HTMLElement} node
   * @param {Part} part
   */
  function link(node, { name, colour }) {
    node.dataset.part = name;
    node.style.setProperty("--part", colour);
    ofPart.push({ name, node });
    return node;
  }

  for (const part of data.parts) {
    if (part.box) {
      element("span", link(place(element("div", frame, "box"), part.box, data.view), part), "tag", part.name);
    }
    const row = pointable(link(element("div", markList, "part"), part), { part: part.name });
    element("b", row, "", part.name);
    const marks = element("div", row, "marks");
    if (!part.marks.length) element("span", marks, "quiet", part.box ? "no clear mark" : "not in view");
    for (const mark of part.marks) {
      pointable(writeMark(element("span", marks, "mark"), mark), { part: part.name, box: mark.box });
    }
  }

  /**
   * A place's phrases, over the marks that they were set against. With no phrase, its marks stand alone.
   * @param {string} site
   * @param {Tied[]} phrases
   * @param {Mark[]} marks
   * @param {number} number
   */
  function callout(site, phrases, marks, number) {
    const [x, y] = data.places[site].point;
    const pin = place(element("div", pins, "pin"), [x, y, x, y], data.view);
    const label = element("div", callouts.list, "callout");
    for (const node of [pin, label]) {
      Object.assign(node.dataset, { place: site, number, verdict: phrases[0]?.verdict ?? "" });
    }
    for (const tied of phrases)
      pointable(writePhrase(element("div", label, "tied"), { phrase: tied.phrase }, tied.verdict), { site, tied });
    if (phrases.length) {
      const said = marks.filter(({ kind }) => phrases.some(({ kinds }) => kinds.includes(kind)));
      element("div", label, "seen", said.length ? `photo: ${said.map(({ phrase }) => phrase).join(", ")}` : site);
    } else {
      for (const mark of marks) writeMark(element("div", label, "alone"), mark);
      pointable(label, { site });
    }
    return { label, pin };
  }

  /** @param {Description} description */
  function describe({ title, phrases, tied }) {
    for (const node of [pins, callouts.list, cloud]) node.replaceChildren();
    const marks = data.parts.flatMap((part) => part.marks);
    const marksAt = (/** @type {string} */ site) => marks.filter((mark) => mark.place === site);
    // A text that says little leaves room for the marks of the parts that it passes over.
    const spoken = new Set(Object.keys(tied).map((site) => data.places[site].part));
    const sites = Object.keys(data.places).filter(
      (site) =>
        tied[site] || (Object.keys(tied).length < 6 && marksAt(site).length && !spoken.has(data.places[site].part)),
    );
    callouts.show(sites.map((site, at) => callout(site, tied[site] ?? [], marksAt(site), at + 1)));
    const whose = Object.values(tied)
      .flat()
      .find((own) => own?.plumage)?.plumage;
    plumage.textContent = whose ? `${whose} plumage` : "";
    key.hidden = phraseList.hidden = !phrases;
    cloudTitle.textContent = `Every phrase of ${title}`;
    if (!phrases?.length) element("span", cloud, "quiet", NO_TEXT);
    ofPhrase = (phrases ?? []).map((phrase) => {
      const chip = pointable(writePhrase(element("span", cloud, "phrase"), phrase, "unclear"), { phrase });
      chip.title = Object.entries(phrase.parts)
        .map(([part, verdict]) => `The ${part} ${SAYINGS[verdict]}.`)
        .join(" ");
      return { phrase, chip };
    });
    light();
  }

  const choice = element("select", element("label", heading, "", "Phrases from "));
  for (const { title } of data.descriptions) element("option", choice, "", title);
  choice.onchange = () => describe(data.descriptions[choice.selectedIndex]);
  const plumage = element("i", heading, "quiet plumage");
  const key = element("div", heading, "key");
  for (const [verdict, phrase] of KEY) writePhrase(element("span", key), { phrase }, verdict);
  describe(data.descriptions[0]);

  return (/** @type {Asked | null} */ next) => {
    asked = next;
    answer.replaceChildren();
    if (next) {
      element("span", answer, "", next.phrase);
      element("b", answer, "", ` ${next.chance}`);
      answer.dataset.verdict = next.verdict;
    }
    light();
  };
}

/** @param {{parentElement: ParentNode, data: Plate}} component */
export default function ({ parentElement, data }) {
  const kept = mounted.get(parentElement);
  const own = kept?.id === data.id ? kept : { id: data.id, ask: mount(parentElement, data) };
  mounted.set(parentElement, own);
  own.ask(data.asked);
}
