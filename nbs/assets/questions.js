// Asks and marks the lessons' questions, as linclass.teaching.marking does. Needs player.js's `element`.
"use strict";

const SPELLINGS = new Map([["percent", "%"], ["per cent", "%"], ["gram", "g"], ["grams", "g"]]);
const SPACES = /[\t-\r \u00a0\u2000-\u200a\u202f\u3000]+/g;
const LETTER = String.raw`a-z\u00b5\u00df-\u00f6\u00f8-\u1fff\u3040-\ud7a3`;
const REPLY = new RegExp(
  String.raw`^(?:(?:[${LETTER}][${LETTER}0-9_^² ]*)?[=≈] ?)?` +
    String.raw`(?:(?:about|around|roughly|circa|approx[a-z]*\.?|~) ?)?` +
    String.raw`(?<number>[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)` +
    String.raw`(?: ?/ ?(?<divisor>[1-9][0-9]*))?` +
    String.raw` ?(?<unit>%|[${LETTER}][^0-9]*?|)\.?$`,
  "u",
);

// The value of a digit of any script. Unicode keeps digits in runs of ten, from zero.
function digitValue(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

// The number in a reply and the unit after it, or null if it is not one number.
function readReply(reply) {
  const spaced = reply.replace(SPACES, " ").replace(/^ | $/g, "");
  const text = spaced.toLowerCase().replaceAll("−", "-").replace(/\p{Nd}/gu, digitValue);
  const grouped = /(?<![\d.])[1-9]\d{0,2}(,\d{3})+(?!\d| ?%)/.test(text);
  const found = REPLY.exec(text.replaceAll(",", grouped ? "" : "."))?.groups;
  if (!found) return null;
  return { number: found.number / (found.divisor ?? 1), unit: SPELLINGS.get(found.unit) ?? found.unit };
}

// Whether the words after a number only repeat what the question or its hint is counting.
function isNamed(words, wording) {
  const others = new RegExp(`[^${LETTER}]+`, "gu");
  const [phrase, source] = [words, wording].map((text) => text.toLowerCase().replace(others, " "));
  return phrase === words && ` ${source} `.includes(` ${words} `) && !["squared", "cubed"].includes(words);
}

// True or false; or null if a number was wanted, and the reply is not one in the question's unit.
function mark(question, reply) {
  if (question.options) return reply === question.answer;
  const read = readReply(reply);
  if (!read) return null;
  const expected = ["", question.unit.toLowerCase() || "%"].includes(read.unit);
  if (!expected && (question.unit || !isNamed(read.unit, `${question.question} ${question.hint}`))) return null;
  const number = read.unit === "%" && !question.unit ? read.number / 100 : read.number;
  const meanings = question.unit === "%" && !read.unit ? [number, 100 * number] : [number];
  return meanings.some((meaning) => question.low <= meaning && meaning <= question.high);
}

function verdict(question, reply) {
  const right = mark(question, reply);
  if (right === null) return [`Type one number (${question.precision}).`];
  return right ? [element("b", {}, "Right.")] : [element("b", {}, "Not yet."), ` Hint: ${question.hint}`];
}

function replyControls({ options, precision }) {
  const input = (properties) => element("input", { name: "reply", ...properties });
  if (options) {
    return options.map((value) => element("label", {}, input({ type: "radio", value }), ` ${value}`));
  }
  const box = element("label", {}, "Answer ", input({ size: 10, autocomplete: "off" }), ` ${precision}`);
  return [box, element("button", {}, "Check")];
}

function ask(box) {
  const question = JSON.parse(box.dataset.question);
  const legend = element("legend", {}, question.question);
  const status = element("div", { role: "status" });
  const form = element("form", {}, element("fieldset", {}, legend, ...replyControls(question)), status);
  form.className = question.options ? "choice" : "number";
  form.oninput = () => status.replaceChildren(); // the verdict was on another reply
  form.onsubmit = form.onchange = (event) => {
    event.preventDefault();
    status.replaceChildren(...verdict(question, form.elements.reply.value));
  };
  box.replaceChildren(form);
}

document.querySelectorAll(".question").forEach(ask);
