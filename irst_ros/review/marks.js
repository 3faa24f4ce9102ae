// A track's mark is "", "real", "false", or a class. The browser keeps each under its own key, so
// two tabs cannot overwrite each other's work.

const STORED = "irst-review:";
const undoable = [];

/** As the label reader spells it, and never with a formula's first sign. */
function className(text) {
  const name = text.toLowerCase().replaceAll("'", "").replace(/[^\p{L}\p{N}_-]+/gu, "_");
  return name.replace(/^[_-]+|_+$/g, "");
}

const isOwnClass = (mark) => !["", "real", "false"].includes(mark);
const isTarget = (track) => !["", "false"].includes(track.mark);
const toneOf = ({ mark }) => (isOwnClass(mark) ? "own" : mark || "unmarked");
const classOf = (track) => (isOwnClass(track.mark) ? track.mark : className(track.class));

// In the order of their first use, so that a class keeps its key while the page is open.
const ownClasses = new Set();

function assign(track, mark) {
  track.mark = mark;
  if (isOwnClass(mark)) ownClasses.add(mark);
}

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    $("#no-storage").hidden = false;
  }
}

function recallMarks() {
  for (const track of tracks) track.mark ??= "";
  withStorage((storage) => {
    for (const track of tracks) assign(track, className(storage.getItem(STORED + track.key) ?? ""));
  });
}

function store(changes) {
  for (const [track, mark] of changes) assign(track, mark);
  withStorage((storage) => {
    for (const [{ key }, mark] of changes) {
      if (mark) storage.setItem(STORED + key, mark);
      else storage.removeItem(STORED + key);
    }
  });
}

/** Takes pairs of a track and its mark, as one step to undo. */
function setMarks(changes) {
  const real = changes.filter(([track, mark]) => track.mark !== mark);
  if (real.length) undoable.push(real.map(([track]) => [track, track.mark]));
  store(real);
}

/** Returns the first track that it changed. */
function undoMarks() {
  const changes = undoable.pop() ?? [];
  store(changes);
  return changes[0]?.[0];
}

function marksAsText() {
  const marks = tracks
    .filter((track) => track.mark)
    .map(({ recording, track_id, mark, key }) => ({ recording: recording.name, track_id, mark, key }));
  return JSON.stringify({ marks }, null, 1);
}

/** Returns what happened, in words. */
function loadMarks(text) {
  let loaded;
  try {
    loaded = new Map(JSON.parse(text).marks.map(({ key, mark }) => [key, className(mark)]));
  } catch {
    return "That file was not written by “Save marks”. Nothing has changed.";
  }
  const known = tracks.filter((track) => loaded.has(track.key));
  setMarks(known.map((track) => [track, loaded.get(track.key)]));
  const rest = loaded.size - new Set(known.map((track) => track.key)).size;
  const others = rest ? ` Left out ${rest}, of other footage or other settings.` : "";
  return `Loaded ${counted(known.length, "mark")}.${others}`;
}
