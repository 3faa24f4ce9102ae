// Turns the marks into label files.

const IGNORE = "ignore";
const IGNORE_MARGIN = 2;
const tidy = (value) => Math.round(100 * value) / 100;

/** A track's labels and its boxes to ignore. A false track has neither, so it is background. */
async function annotationsOf(track) {
  const [labels, ignored] = [[], []];
  for (const box of track.mark === "false" ? [] : await boxesOf(track)) {
    const more = 2 * (IGNORE_MARGIN + box.margin);
    if (isTarget(track) && !box.margin) labels.push(box);
    else ignored.push({ ...box, w: tidy(box.w + more), h: tidy(box.h + more) });
  }
  return { labels, ignored };
}

const linesOf = (boxes, cells) => boxes.map((box) => `${cells(box).join()}\n`).join("");

/** Every recording gets both files: `irst train` takes one with none to show no targets. */
async function labelArchive() {
  const files = [];
  for (const { labelStem, tracks } of recordings) {
    const [targets, others] = [["frame,x,y,w,h,track_id,class\n"], ["frame,x,y,w,h\n"]];
    const cells = ({ frame, x, y, w, h }) => [frame, x, y, w, h];
    for (const track of tracks) {
      const [{ labels, ignored }, kind] = [await annotationsOf(track), classOf(track)];
      targets.push(linesOf(labels, (box) => [...cells(box), track.track_id, kind]));
      others.push(linesOf(ignored, cells));
    }
    files.push([`${labelStem}.csv`, new Blob(targets)], [`${labelStem}.ignore.csv`, new Blob(others)]);
  }
  return zipOf(files);
}

const cvatClasses = () => [...new Set([...tracks.filter(isTarget).map(classOf).sort(), IGNORE])];

/** CVAT counts frames from 1, and pixels from the picture's corner. */
async function motArchive({ tracks }, classes) {
  const rows = (boxes, id, kind) =>
    linesOf(boxes, ({ position, x, y, w, h }) => {
      const [left, top] = [tidy(x - (w - 1) / 2), tidy(y - (h - 1) / 2)];
      return [position + 1, id, left, top, w, h, 1, classes.indexOf(kind) + 1, 1];
    });
  // A track there has one class, so the uncertain frames of a real one need an id of their own.
  let spareId = tracks.reduce((most, track) => Math.max(most, track.track_id), 0);
  const text = [];
  for (const track of tracks) {
    const { labels, ignored } = await annotationsOf(track);
    text.push(rows(labels, track.track_id, classOf(track)));
    text.push(rows(ignored, labels.length ? ++spareId : track.track_id, IGNORE));
  }
  return zipOf([["gt/gt.txt", new Blob(text)], ["gt/labels.txt", new Blob([classes.join("\n")])]]);
}

async function motArchives() {
  const [classes, files] = [cvatClasses(), []];
  for (const recording of recordings) {
    const name = recording.labelStem.replace(/[^/]+\/([^/]+)$/, "$1.zip");
    files.push([name, await motArchive(recording, classes)]);
  }
  return files.length === 1 ? files[0][1] : zipOf(files);
}

function offerDownload(button, name, make) {
  button.onclick = async () => {
    button.disabled = true;
    $("#save-status").textContent = `Writing ${name}…`;
    try {
      const href = URL.createObjectURL(await make());
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      $("#save-status").textContent = `${name} is among your downloads.`;
    } catch (error) {
      $("#save-status").textContent = `${name} was not saved: ${error.message}`;
    }
    button.disabled = false;
  };
}

offerDownload($("#save-labels"), "labels.zip", labelArchive);
offerDownload($("#save-mot"), "mot.zip", motArchives);
offerDownload($("#save-marks"), "marks.json", () => new Blob([marksAsText()]));
