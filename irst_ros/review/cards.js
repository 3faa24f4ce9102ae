// The grid of tracks. Only the cards in view exist, so its speed does not depend on their number.

class Cards {
  #box = $("#cards");
  #sheet = this.#box.firstElementChild;
  #cards = new Map();
  #shown = [];
  #selected;
  #pick;
  #rowHeight = 1;
  columns = 1;

  constructor(pick) {
    this.#pick = pick;
    this.#box.onscroll = () => this.#lay();
    new ResizeObserver(() => this.#lay()).observe(this.#box);
  }

  show(shown, selected) {
    [this.#shown, this.#selected] = [shown, selected];
    this.#lay();
  }

  reveal(track) {
    const top = Math.floor(this.#shown.indexOf(track) / this.columns) * this.#rowHeight;
    const { scrollTop, clientHeight } = this.#box;
    this.#box.scrollTop = Math.min(Math.max(scrollTop, top + this.#rowHeight - clientHeight), top);
    this.#lay();
  }

  #lay() {
    const style = getComputedStyle(this.#box);
    const pixels = (name) => parseFloat(style.getPropertyValue(name));
    this.columns = Math.max(Math.floor(this.#sheet.clientWidth / pixels("--least-width")), 1);
    const width = this.#sheet.clientWidth / this.columns;
    const height = (this.#rowHeight = width + pixels("--caption-height"));
    this.#sheet.style.height = `${Math.ceil(this.#shown.length / this.columns) * height}px`;
    const { scrollTop, clientHeight } = this.#box;
    const first = Math.max(Math.floor(scrollTop / height) - 1, 0) * this.columns;
    const end = (Math.ceil((scrollTop + clientHeight) / height) + 1) * this.columns;
    const [before, inView] = [this.#cards, this.#shown.slice(first, end)];
    this.#cards = new Map(inView.map((track) => [track, before.get(track) ?? this.#add(track)]));
    for (const [track, card] of before) if (!this.#cards.has(track)) card.remove();
    inView.forEach((track, k) => {
      const card = this.#cards.get(track);
      const [row, column] = [Math.floor((first + k) / this.columns), (first + k) % this.columns];
      card.style.cssText = `left:${column * width}px;top:${row * height}px;width:${width}px`;
      card.className = `card ${toneOf(track)}`;
      card.ariaSelected = track === this.#selected;
      card.ariaPosInSet = first + k + 1;
      card.ariaSetSize = this.#shown.length;
      card.querySelector(".badge").textContent = track.mark;
    });
    this.#box.setAttribute("aria-activedescendant", this.#cards.get(this.#selected)?.id ?? "");
  }

  #add(track) {
    const line = (...parts) => element("p", {}, ...parts.map((part) => element("span", {}, part)));
    const face = element(
      "div",
      {},
      filmOf(track),
      element("span", { className: "badge" }),
      line(`#${track.track_id} ${track.class === "target" ? "" : track.class}`, percent(track.best_score)),
      line(element("bdi", {}, recordings.length > 1 ? track.recording.name : clock(track.start)), lasting(track.duration)),
    );
    const properties = { id: `track-${track.key}`, role: "option", onclick: () => this.#pick(track) };
    return this.#sheet.appendChild(element("div", properties, face));
  }
}
