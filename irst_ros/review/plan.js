// One recording's tracks from above. Another recording's fixed frame may have another origin.

class Plan {
  static MARGIN = 30;
  #canvas = $("#plan canvas");
  #dots = [];
  #shown = [];
  #selected;

  constructor(pick) {
    this.#canvas.onclick = ({ offsetX, offsetY }) => {
      const dot = nearest(this.#dots, ({ x, y }) => Math.hypot(x - offsetX, y - offsetY), 24);
      if (dot) pick(dot.track);
    };
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  show(shown, selected) {
    this.#shown = shown.filter((t) => t.recording === selected?.recording && "position_x" in t);
    this.#selected = selected;
    $("#plan").hidden = !this.#shown.length;
    this.#draw();
  }

  #draw() {
    if (!this.#shown.length) return;
    const { pen, width, height, colours } = penFor(this.#canvas);
    const placeOf = (track) => [track.position_x, track.position_y];
    // Of all tracks, so that the map holds still while a filter hides the marked ones.
    const places = this.#selected.recording.tracks.filter((t) => "position_x" in t).map(placeOf);
    places.push(...this.#selected.ground);
    const [across, up] = [0, 1].map((axis) => {
      const values = places.map((place) => place[axis]).sort((a, b) => a - b);
      return { middle: (values[0] + values.at(-1)) / 2, metres: Math.max(values.at(-1) - values[0], 10) };
    });
    const room = (pixels) => Math.max(pixels - 2 * Plan.MARGIN, 1);
    const scale = Math.min(room(width) / across.metres, room(height) / up.metres);
    const at = ([x, y]) => [width / 2 + (x - across.middle) * scale, height / 2 - (y - up.middle) * scale];
    const circle = (x, y, radius) => {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    };
    this.#dots = this.#shown.map((track) => {
      const [x, y] = at(placeOf(track));
      pen.fillStyle = colours[toneOf(track)];
      circle(x, y, this.#shown.length > 200 ? 2 : 4);
      pen.fill();
      return { track, x, y };
    });
    [pen.strokeStyle, pen.lineWidth] = [colours.accent, 2];
    pen.beginPath();
    for (const point of this.#selected.ground) pen.lineTo(...at(point));
    pen.stroke();
    if ("position_x" in this.#selected) {
      circle(...at(placeOf(this.#selected)), 8);
      pen.stroke();
    }
    const power = 10 ** Math.floor(Math.log10(100 / scale));
    const metres = [5, 2, 1].find((factor) => factor * power * scale <= 100) * power;
    pen.fillStyle = colours.faint;
    pen.fillRect(10, height - 10, metres * scale, 2);
    pen.fillText(`${metres.toLocaleString("en")} m`, 16 + metres * scale, height - 6);
  }
}
