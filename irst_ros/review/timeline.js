// Each track as a bar in time. A click picks one, and a drag zooms in on a span.

class Timeline {
  static STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
  static TOP = 17;
  static BOTTOM = 16;
  #canvas = $("#timeline canvas");
  #bars = [];
  #shown = [];
  #selected;
  #drag;
  #zoomed;
  span = [0, totalSeconds];

  constructor(pick, zoomed) {
    this.#zoomed = zoomed;
    const canvas = this.#canvas;
    $("#whole-time").onclick = () => this.zoom([0, totalSeconds]);
    canvas.onpointerdown = ({ offsetX, pointerId }) => {
      this.#drag = [offsetX, offsetX];
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = ({ offsetX }) => {
      if (!this.#drag) return;
      this.#drag[1] = clamp(offsetX, 0, canvas.clientWidth);
      this.#draw();
    };
    canvas.onpointerup = ({ offsetX: x, offsetY: y }) => {
      const [left, right] = this.#drag?.sort((a, b) => a - b) ?? [x, x];
      const [from, to] = this.span;
      this.#drag = undefined;
      if (right - left > 8) {
        return this.zoom([left, right].map((at) => from + ((to - from) * at) / canvas.clientWidth));
      }
      const apart = (bar) => Math.hypot(x - clamp(x, bar.left, bar.right), y - bar.y);
      const bar = nearest(this.#bars, apart, 30);
      if (bar) pick(bar.track);
      else this.#draw();
    };
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  zoom(span) {
    this.span = span;
    $("#whole-time").hidden = span[1] - span[0] >= totalSeconds;
    this.#zoomed();
  }

  show(shown, selected) {
    [this.#shown, this.#selected] = [shown.toSorted((a, b) => a.from - b.from), selected];
    this.#draw();
  }

  #draw() {
    const surface = penFor(this.#canvas);
    const { pen, width, height, colours } = surface;
    const [from, to] = this.span;
    const xOf = (seconds) => ((seconds - from) / (to - from)) * width;
    for (const recording of recordings) this.#drawAxis(surface, recording, xOf);
    const thickness = this.#pack(xOf, height - Timeline.TOP - Timeline.BOTTOM);
    for (const { track, left, right, y } of this.#bars) {
      pen.fillStyle = colours[toneOf(track)];
      pen.fillRect(left, y - thickness / 2, right - left, thickness);
    }
    const bar = this.#bars.find(({ track }) => track === this.#selected);
    [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [colours.accent, colours.accent, 2];
    if (bar) pen.strokeRect(bar.left - 2, bar.y - thickness / 2 - 2, bar.right - bar.left + 4, thickness + 4);
    pen.globalAlpha = 0.25;
    if (this.#drag) pen.fillRect(this.#drag[0], 0, this.#drag[1] - this.#drag[0], height);
  }

  /** Puts each bar in the first free lane, or else in the one that is free soonest. */
  #pack(xOf, room) {
    const [ends, mostLanes] = [[], Math.floor(room / 3)];
    this.#bars = this.#shown.map((track) => {
      const left = xOf(track.from);
      const right = Math.max(xOf(track.from + track.duration), left + 2);
      let lane = ends.findIndex((end) => end + 1 < left);
      if (lane < 0) lane = ends.length < mostLanes ? ends.length : ends.indexOf(Math.min(...ends));
      ends[lane] = Math.max(right, ends[lane] ?? right);
      return { track, left, right, lane };
    });
    const pitch = Math.min(room / ends.length, 11);
    for (const bar of this.#bars) bar.y = Timeline.TOP + (bar.lane + 0.5) * pitch;
    return 0.7 * pitch;
  }

  #drawAxis({ pen, width, height, colours }, { name, offset, seconds }, xOf) {
    const [left, right] = [Math.max(xOf(offset), 0), Math.min(xOf(offset + seconds), width)];
    if (right <= left) return;
    pen.save();
    pen.beginPath();
    pen.rect(left, 0, right - left, height);
    pen.clip();
    pen.fillStyle = colours.line;
    if (left) pen.fillRect(left, 0, 1, height);
    if (right - left > 40) {
      const step = Timeline.STEPS.find((own) => xOf(own) - xOf(0) > 64) ?? seconds;
      const first = Math.ceil(Math.max(this.span[0] - offset, 0) / step) * step;
      for (let time = first; xOf(offset + time) < right - 34; time += step) {
        pen.fillStyle = colours.line;
        pen.fillRect(xOf(offset + time), height - 13, 1, 13);
        pen.fillStyle = colours.faint;
        pen.fillText(clock(time), xOf(offset + time) + 5, height - 4);
      }
      pen.fillStyle = colours.faint;
      pen.fillText(name, left + 5, 12);
    }
    pen.restore();
  }
}
