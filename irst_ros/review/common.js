// The data, and small helpers. Names from outside only ever reach the page as text nodes.

const $ = (selector) => document.querySelector(selector);
const { recordings, boxColumns } = JSON.parse($("#data").textContent);
$("#data").remove();

// The recordings lie end to end on one time axis.
let totalSeconds = 0;
for (const recording of recordings) {
  recording.offset = totalSeconds;
  totalSeconds += recording.seconds;
  for (const track of recording.tracks) {
    track.recording = recording;
    track.from = recording.offset + track.start;
    track.duration = track.end - track.start;
    track.size = Math.max(track.w, track.h);
  }
}
const tracks = recordings.flatMap((recording) => recording.tracks);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const clamp = (value, low, high) => Math.max(Math.min(value, high), low);
const pictureUrl = (text) => `data:image/webp;base64,${text}`;

/** As `irst detect --start` takes it. */
function clock(seconds, digits = 0) {
  const text = new Date(1000 * (seconds % 3600)).toISOString().slice(14, digits ? 20 + digits : 19);
  return seconds < 3600 ? text.replace(/^0/, "") : `${Math.floor(seconds / 3600)}:${text}`;
}

const lasting = (seconds) => (seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds));

/** The item with the least cost, if that is within the limit. */
function nearest(items, cost, limit = Infinity) {
  let best;
  for (const item of items) {
    const own = cost(item);
    if (own < limit) [best, limit] = [item, own];
  }
  return best;
}

/** One object for each frame of the track. history.py packs them. */
async function boxesOf(track) {
  const packed = Uint8Array.from(atob(track.boxes), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const steps = new Int32Array(await new Response(stream).arrayBuffer());
  const boxes = Array.from({ length: steps.length / boxColumns.length }, () => ({}));
  boxColumns.forEach((name, column) => {
    const unit = column < boxColumns.indexOf("x") ? 1 : 10;
    let sum = 0;
    boxes.forEach((box, row) => (box[name] = (sum += steps[column * boxes.length + row]) / unit));
  });
  return boxes;
}

/** The track's crops, played in a loop by the style sheet. */
function filmOf(track) {
  const strip = element("img", { src: pictureUrl(track.strip), alt: "", draggable: false });
  strip.style.setProperty("--crops", track.crops);
  return element("div", { className: "film" }, strip);
}

/** Clears a canvas, to be drawn on in CSS pixels, with the style sheet's colours. */
function penFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${style.fontFamily}`;
  const names = ["text", "faint", "line", "accent", "real", "false", "own", "unmarked"];
  const colours = Object.fromEntries(names.map((n) => [n, style.getPropertyValue(`--${n}`)]));
  return { pen, width, height, colours };
}
