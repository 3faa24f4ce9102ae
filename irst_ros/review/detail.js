// The selected track: its crops, its figures, and its path on the frame.

const MAX_PATH_POINTS = 2000;
let detailed;

function factsOf(track) {
  const degrees = (radians) => `${((radians * 180) / Math.PI).toFixed(1)}°`;
  const has = (name) => name in track;
  return Object.entries({
    Score: percent(track.best_score),
    Lasts: lasting(track.duration),
    Size: `${track.w.toFixed(1)} × ${track.h.toFixed(1)} px`,
    Speed: `${track.speed.toFixed(1)} px/s`,
    Frames: `${track.first_frame}–${track.last_frame}`,
    Temperature: has("temperature") && `${track.temperature.toFixed(1)} °C`,
    Intensity: !has("temperature") && has("intensity") && `${+track.intensity.toPrecision(5)}`,
    "Azimuth, elevation": has("azimuth") && `${degrees(track.azimuth)}, ${degrees(track.elevation)}`,
    "x, y": has("position_x") && `${track.position_x.toFixed(1)}, ${track.position_y.toFixed(1)} m`,
    "Latitude, longitude": has("latitude") && `${track.latitude.toFixed(6)}, ${track.longitude.toFixed(6)}`,
    Alert: !track.alert && "No",
    Zones: track.zones,
  }).filter(([, value]) => value);
}

function showDetail(track) {
  $("#detail").hidden = !track;
  if (!track || track === detailed) return;
  detailed = track;
  $("#film").replaceChildren(filmOf(track));
  $("#detail h2").textContent = `#${track.track_id} ${track.class}`;
  $("#where").textContent = `${clock(track.start, 1)} in ${track.recording.name}`;
  const fact = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  $("#facts").replaceChildren(...factsOf(track).map(fact));
  showPath(track);
}

async function showPath(track) {
  const boxes = await boxesOf(track);
  if (track !== detailed) return;
  const { width, height, frame, picture } = track.recording.scenes[track.scene];
  const set = (selector, attributes) => {
    for (const [name, value] of Object.entries(attributes)) $(selector).setAttribute(name, value);
  };
  const stride = Math.ceil(boxes.length / MAX_PATH_POINTS);
  const seen = boxes.filter((box, k) => !box.margin && k % stride === 0);
  // The line breaks where a still target was out of view.
  const isJoined = (box, k) => k && box.position - seen[k - 1].position < 15 * stride;
  const d = seen.map((box, k) => `${isJoined(box, k) ? "L" : "M"}${box.x} ${box.y}`).join("");
  const now = nearest(boxes, (box) => Math.abs(box.frame - frame));
  const [last, unit] = [seen.at(-1) ?? now, Math.max(width, height) / 100];
  const [w, h] = [now.w + 3 * unit, now.h + 3 * unit];
  set("#scene", { viewBox: `-0.5 -0.5 ${width} ${height}` });
  set("#scene image", { href: pictureUrl(picture), x: -0.5, y: -0.5, width, height });
  set("#scene .shadow", { d });
  set("#scene .line", { d });
  set("#scene circle", { cx: last.x, cy: last.y, r: 0.7 * unit });
  set("#scene rect", { x: now.x - w / 2, y: now.y - h / 2, width: w, height: h });
  $("#scene-caption").textContent = `Frame ${frame}. The path ends at the dot.`;
}
