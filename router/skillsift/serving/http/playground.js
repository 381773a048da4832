// Skills are strangers' text, so everything is written as text and never as HTML.

const VERDICTS = { match: "Match", unclear: "Ask the user", none: "No skill fits" };
const TYPING_PAUSE = 200; // milliseconds

const byId = (id) => document.getElementById(id);
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function card({ name, score, description, evidence }) {
  const item = byId("match").content.cloneNode(true);
  item.querySelector("h3").textContent = name;
  item.querySelector("meter").value = score;
  item.querySelector("span").textContent = score.toFixed(2);
  item.querySelector("p").textContent = description;
  const signals = Object.entries(evidence.scores).filter(([, value]) => value);
  const facts = {
    Why: evidence.reason,
    "Shared words": evidence.terms.join(", "),
    Tags: evidence.tags.join(", "),
    "Nearest passage": evidence.passage,
    "Not for": evidence.not_for,
    Signals: signals.map(([signal, value]) => `${signal} ${value.toFixed(2)}`).join(", "),
  };
  for (const [label, fact] of Object.entries(facts)) {
    if (fact) item.querySelector("dl").append(element("dt", label), element("dd", fact));
  }
  return item;
}

function show(verdict, { matches = [], passed_over = [] } = {}) {
  byId("verdict").textContent = verdict;
  byId("matches").replaceChildren(...matches.map(card));
  byId("passed-over").replaceChildren(...passed_over.map(card));
  byId("others").hidden = !passed_over.length;
}

async function route(signal) {
  const request = byId("request").value;
  if (!request.trim()) return show("");
  byId("verdict").textContent = "Routing…";
  const response = await fetch("route", {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${byId("token").value}` },
    body: JSON.stringify({ request, k: Number(byId("k").value || 5), explain: true }),
    signal,
  });
  const answer = await response.json();
  if (response.status === 401) {
    byId("sign-in").hidden = false;
    return show("Enter a token that this server knows.");
  }
  if (!response.ok) return show(answer.message);
  const always = answer.always.length ? ` Always in the prompt: ${answer.always.join(", ")}.` : "";
  show(`${VERDICTS[answer.outcome]}: ${answer.reason}.${always}`, answer);
}

let latest = new AbortController();

byId("inputs").addEventListener("input", () => {
  latest.abort(); // so that a late answer cannot replace a newer one
  const { signal } = (latest = new AbortController());
  const failed = (error) => signal.aborted || show(`No answer from the server: ${error.message}`);
  setTimeout(() => signal.aborted || route(signal).catch(failed), TYPING_PAUSE);
});
