// Joins the parts: the filters, the selection, and marking by mouse and key.

const filters = $("#filters").elements;
const cards = new Cards(select);
const timeline = new Timeline(select, refilter);
const plan = new Plan(select);
let shown = [];
let selected;

function passing() {
  const { mark, recording, kind, alerts, score, duration, text } = Object.fromEntries(new FormData($("#filters")));
  const [from, to] = timeline.span;
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (track, word) =>
    word === `#${track.track_id}` ||
    `${track.recording.name} ${track.class} ${track.mark} ${track.zones}`.toLowerCase().includes(word);
  return tracks.filter(
    (track) =>
      (!mark || mark === `=${track.mark}`) &&
      (!recording || recording === track.recording.name) &&
      (!kind || kind === track.class) &&
      (!alerts || track.alert) &&
      Math.round(100 * track.best_score) >= score &&
      track.duration >= duration &&
      track.from <= to &&
      track.from + track.duration >= from &&
      words.every((word) => holds(track, word)),
  );
}

/** Selects the first of `wishes` that is still shown, or else the first track. */
function update(...wishes) {
  shown = passing();
  const key = filters.sort.value;
  if (key) shown.sort((a, b) => (b[key] ?? -1e30) - (a[key] ?? -1e30));
  if (filters.reverse.checked) shown.reverse();
  showTotals();
  select(wishes.find((track) => shown.includes(track)) ?? shown[0]);
}

function refilter() {
  update();
}

function select(track) {
  selected = track;
  showDetail(selected);
  showChoices();
  for (const part of [cards, timeline, plan]) part.show(shown, selected);
  cards.reveal(selected);
}

function markSelected(mark) {
  if (!selected) return;
  const place = shown.indexOf(selected);
  setMarks([[selected, mark]]);
  update(mark ? shown[place + 1] : selected, selected, shown[place + 1], shown[place - 1]);
}

function undo() {
  update(undoMarks(), selected);
}

function showChoices() {
  const own = [...ownClasses].map((name, k) => [name, name, k < 9 ? `${k + 1}` : ""]);
  const choices = [["real", "Real", "R"], ["false", "False", "F"], ...own];
  const buttons = $("#choices").children;
  // Classes are only ever added, so the buttons stay, and keep the keyboard's focus.
  for (const [mark, title, key] of choices.slice(buttons.length)) {
    const onclick = () => markSelected(selected.mark === mark ? "" : mark);
    const parts = [element("span", {}, title), element("kbd", { ariaHidden: true }, key)];
    $("#choices").append(element("button", { className: toneOf({ mark }), onclick }, ...parts));
  }
  choices.forEach(([mark], k) => (buttons[k].ariaPressed = selected?.mark === mark));
}

/** Takes pairs of a value and a title, and keeps the choice. */
function fill(menu, options) {
  const { value } = menu;
  menu.replaceChildren(...options.map(([own, title]) => new Option(title, own, false, own === value)));
}

function showTotals() {
  const real = tracks.filter(isTarget).length;
  const wrong = tracks.filter((track) => track.mark === "false").length;
  const open = shown.filter((track) => !track.mark).length;
  $("#progress").textContent = `${(real + wrong).toLocaleString("en")} of ${tracks.length.toLocaleString("en")} marked`;
  $("#real-share").style.width = `${(100 * real) / tracks.length}%`;
  $("#false-share").style.width = `${(100 * wrong) / tracks.length}%`;
  $("#undo").disabled = !undoable.length;
  const hidden = tracks.length - shown.length;
  $("#count").textContent = counted(shown.length, "track");
  $("#show-all").textContent = `Show ${hidden.toLocaleString("en")} more`;
  $("#show-all").hidden = !hidden;
  $("#nothing").hidden = shown.length > 0;
  $("#nothing").textContent = tracks.length ? "No track passes these filters." : "Nothing was tracked in this footage.";
  $("#save-summary").textContent =
    `Real: ${real}, saved as labels. False: ${wrong}, left as background. ` +
    `Unmarked: ${(tracks.length - real - wrong).toLocaleString("en")}, saved as boxes to ignore.`;
  $("#cvat-labels").textContent = cvatClasses().join(", ");
  const marks = [["real", "Real"], ["false", "False"], ...[...ownClasses].map((name) => [name, name])];
  fill(filters.mark, [["", "Any mark"], ["=", "Unmarked"], ...marks.map(([mark, title]) => [`=${mark}`, title])]);
  fill($("#mark-rest"), [["", `Mark the ${open.toLocaleString("en")} unmarked as…`], ...marks]);
  $("#mark-rest").hidden = !open;
}

function onKey(event) {
  const { target, ctrlKey, metaKey, altKey } = event;
  const key = event.key.toLowerCase();
  if ($("dialog[open]")) return;
  if (target.matches("input:not([type=checkbox])")) {
    if (key === "escape") $("#cards").focus();
    return;
  }
  if (altKey || ((ctrlKey || metaKey) && key !== "z")) return;
  if (target.matches("select") && key.length > 1) return;
  const move = (by) => () => select(shown[clamp(shown.indexOf(selected) + by, 0, shown.length - 1)]);
  // A key that is held down would mark tracks that nobody has seen.
  const mark = (name) => () => event.repeat || markSelected(name);
  const action = {
    ...Object.fromEntries([...ownClasses].slice(0, 9).map((name, k) => [k + 1, mark(name)])),
    r: mark("real"),
    f: mark("false"),
    u: mark(""),
    z: undo,
    c: () => $("#new-class input").focus(),
    "/": () => filters.text.focus(),
    "?": () => $("#help").showModal(),
    arrowleft: move(-1),
    arrowright: move(1),
    arrowup: move(-cards.columns),
    arrowdown: move(cards.columns),
    home: move(-Infinity),
    end: move(Infinity),
  }[key];
  if (!action) return;
  event.preventDefault();
  action();
}

function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action();
    $("#cards").focus();
  };
}

onSubmit($("#filters"), refilter);
onSubmit($("#new-class"), () => {
  const name = className($("#new-class input").value);
  if (name) markSelected(name);
  $("#new-class").reset();
});
$("#filters").oninput = refilter;
$("#mark-rest").onchange = ({ target }) => {
  setMarks(shown.filter((track) => !track.mark).map((track) => [track, target.value]));
  target.value = "";
  update(selected);
  $("#cards").focus();
};
$("#show-all").onclick = () => {
  for (const name of ["mark", "recording", "kind", "score", "duration", "text"]) filters[name].value = "";
  filters.alerts.checked = false;
  timeline.zoom([0, totalSeconds]);
};
$("#undo").onclick = undo;
$("#open-help").onclick = () => $("#help").showModal();
$("#open-save").onclick = () => $("#save").showModal();
$("#load-marks").onclick = () => $("#marks-file").click();
$("#marks-file").onchange = async ({ target }) => {
  $("#save-status").textContent = loadMarks(await target.files[0].text());
  target.value = "";
  update(selected);
};
document.onkeydown = onKey;
window.onstorage = () => {
  recallMarks();
  update(selected);
};
matchMedia("(prefers-color-scheme: dark)").onchange = () => select(selected);

for (const [menu, all, names] of [
  [filters.recording, "All recordings", recordings.map((recording) => recording.name)],
  [filters.kind, "All classes", [...new Set(tracks.map((track) => track.class))].sort()],
]) {
  fill(menu, [["", all], ...names.map((name) => [name, name])]);
  menu.hidden = names.length < 2;
}
const alertCount = tracks.filter((track) => track.alert).length;
filters.alerts.parentElement.hidden = alertCount === tracks.length;
filters.alerts.checked = alertCount > 0;
$("#summary").textContent = [
  counted(recordings.length, "recording"),
  lasting(totalSeconds),
  counted(alertCount, "alert"),
].join(" · ");
recallMarks();
update(tracks.find((track) => track.alert && !track.mark));
