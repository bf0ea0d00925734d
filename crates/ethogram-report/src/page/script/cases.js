
// An action is `[name, color]`, or null for the end.
const { actions, cases } = JSON.parse(document.getElementById("cases")?.textContent ?? "{}");

function chip(action, times = 1) {
  const [name, color] = action ?? ["(end)", "transparent"];
  const element = make("span", { className: "chip" }, times > 1 ? `${name} ×${times}` : name);
  element.style.setProperty("--color", color);
  return element;
}

// Repeats share a chip, but a surprising step has its own.
function chips(steps, surprises) {
  const marks = new Map(surprises.map(([step], place) => [step, place + 1]));
  const runs = [];
  for (const [step, action] of [...steps, ...(marks.has(steps.length) ? [-1] : [])].entries()) {
    const last = runs.at(-1);
    if (last?.action === action && !last.mark && !marks.has(step)) last.times++;
    else runs.push({ action, times: 1, mark: marks.get(step) });
  }
  return runs.map(({ action, times, mark }) => {
    const own = chip(actions[action], times);
    return mark ? make("mark", {}, own, make("sup", {}, mark)) : own;
  });
}

// A very long case opens on request.
function sequence(all) {
  const SHOWN = 150;
  const element = make("p", { className: "sequence" });
  const add = (some) => some.forEach((own) => element.append(own, " "));
  add(all.slice(0, SHOWN));
  if (all.length > SHOWN) {
    const button = make("button", { type: "button" }, "Show the rest of this case");
    button.onclick = () => (button.remove(), add(all.slice(SHOWN)));
    element.append(button);
  }
  return element;
}

function caseView([id, type, facts, steps, surprises]) {
  const explained = ([step, chance, usual, itsChance]) => {
    const place = step ? [`At step ${step + 1}, after `, chip(actions[steps[step - 1]]), ", "] : ["As the first step, "];
    return make("li", {}, ...place, chip(actions[steps[step]]), ` had a chance of ${chance}. The likeliest there is `, chip(actions[usual]), ` (${itsChance}).`);
  };
  return make(
    "div",
    { className: "case" },
    make("p", {}, make("b", {}, `Case ${id}`), make("span", { className: "quiet" }, ` Type ${type + 1}; ${facts}`)),
    sequence(chips(steps, surprises)),
    ...(surprises.length ? [make("ol", {}, ...surprises.map(explained))] : []),
  );
}

for (const place of document.querySelectorAll("[data-case]")) {
  const own = cases[place.dataset.case];
  // Marks would draw the eye away from what is typical.
  place.replaceWith(caseView(place.closest(".examples") ? own.with(-1, []) : own));
}

if (cases) {
  const AT_ONCE = 10;
  const [query, kind, status, results, more] = ["query", "kind", "found", "results", "more"].map((id) => document.getElementById(id));
  let found = [];
  more.onclick = () => {
    const shown = results.childElementCount;
    results.append(...found.slice(shown, shown + AT_ONCE).map(caseView));
    more.hidden = found.length <= shown + AT_ONCE;
  };
  follow(document.querySelector("search"), () => {
    const text = query.value.trim().toLowerCase();
    const isNamed = actions.map((action) => action?.[0].toLowerCase().includes(text));
    // The very id comes first, then ids that hold the text, then cases with such an action.
    const rank = ([id, type, , steps]) => {
      if (kind.value !== "" && Number(kind.value) !== type) return "none";
      if (id.toLowerCase().includes(text)) return id.toLowerCase() === text ? "same" : "id";
      return steps.some((action) => isNamed[action]) ? "action" : "none";
    };
    const isAsked = text !== "" || kind.value !== "";
    const { same = [], id = [], action = [] } = Object.groupBy(isAsked ? cases : [], rank);
    found = [...same, ...id, ...action];
    const how = text && !same.length ? ` None has this very id: ${id.length} have it in their id, and ${action.length} more in an action.` : "";
    status.textContent = isAsked ? `Found ${found.length} of the ${cases.length} on this page.${how}` : "";
    results.replaceChildren();
    more.onclick();
  });
}
