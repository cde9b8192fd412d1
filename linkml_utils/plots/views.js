// Brings to life the views that views.py writes. Coordinates are in thousandths of the radius.
(() => {
  const MARKS = ["#111111", "#CC3399"]; // bonds p and q

  function add(parent, tag, style = "", properties = {}) {
    const node = Object.assign(document.createElement(tag), properties);
    node.style.cssText = style;
    return parent.appendChild(node);
  }

  const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const mix = (a, b, t) => a.map((x, k) => x + t * (b[k] - x));
  const clamp = (x, most) => Math.max(0, Math.min(most, x));

  // Turn the screen's three axes about one that lies in the screen, by the angle |(right, down)|.
  function turned([x, y, z], right, down) {
    const spin = (a, b, angle) => a.map((v, k) => v * Math.cos(angle) + b[k] * Math.sin(angle));
    [x, z] = [spin(x, z, right), spin(z, x, -right)];
    return [x, spin(y, z, -down), spin(z, y, down)];
  }

  // Each bond's two ends, colour and chain.
  function bondsOf({ xyz, chains, colours }) {
    const bead = (i) => xyz.slice(3 * i, 3 * i + 3);
    const bonds = [];
    let colour;
    chains.forEach(([size, ring], chain) => {
      const first = bonds.length;
      for (let i = first; i < first + size; i++) {
        colour = colours[i] ?? colour;
        const next = i + 1 < first + size ? i + 1 : ring ? first : i;
        bonds.push({ from: bead(i), to: bead(next), next, colour, chain });
      }
    });
    return bonds;
  }

  // A canvas that stays sharp at any size. `paint` gets its context and its width.
  function canvas(parent, style, name, paint) {
    const node = add(parent, "canvas", `min-width:0;touch-action:pan-y;${style}`, { tabIndex: 0 });
    node.setAttribute("role", "img");
    node.setAttribute("aria-label", name);
    node.redraw = () => {
      const { clientWidth: width, clientHeight: height } = node;
      node.width = width * devicePixelRatio;
      node.height = height * devicePixelRatio;
      const pen = node.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      paint(pen, width, height);
    };
    new ResizeObserver(node.redraw).observe(node);
    return node;
  }

  function onArrows(node, act) {
    const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    node.addEventListener("keydown", (event) => {
      if (!steps[event.key]) return;
      event.preventDefault();
      event.stopPropagation(); // or the book turns the page
      act(...steps[event.key]);
    });
  }

  function stroke(pen, points, colour, width) {
    pen.beginPath();
    points.forEach(([x, y]) => pen.lineTo(x, y));
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }

  // Outlined tubes, back to front, in pieces short enough to have one depth each.
  function drawTubes(pen, width, height, { bonds, axes, marked }) {
    const scale = (0.47 * Math.min(width, height)) / 1000;
    const place = (r) => {
      const [x, y, z] = axes.map((axis) => scale * dot(axis, r));
      return [width / 2 + x, height / 2 - y, z];
    };
    const cuts = Math.ceil(600 / bonds.length);
    const pieces = bonds.flatMap((bond, i) =>
      Array.from({ length: cuts }, (_, k) => ({
        at: place(mix(bond.from, bond.to, k / cuts)),
        next: k + 1 < cuts ? i * cuts + k + 1 : bond.next === i ? i * cuts + k : bond.next * cuts,
        colour: MARKS[marked.indexOf(i)] ?? bond.colour,
      })),
    );
    pieces.forEach((piece) => (piece.after = pieces[piece.next]).before ??= piece);
    const tube = Math.max(2, Math.min(9, (500 * scale) / Math.sqrt(bonds.length)));
    pen.lineJoin = "round";
    pieces.sort((a, b) => a.at[2] + a.after.at[2] - b.at[2] - b.after.at[2]);
    for (const piece of pieces) {
      // The colour runs on past the piece's ends, to cover its neighbours' outlines.
      const { before = piece, after } = piece;
      const path = [before.before ?? before, before, piece, after, after.after, after.after.after];
      const points = path.map((each) => each.at);
      stroke(pen, points.slice(1, -1), "#262626", tube + 2.5);
      stroke(pen, points, piece.colour, tube);
    }
    const middles = marked.map((i) => place(mix(bonds[i].from, bonds[i].to, 0.5)));
    pen.setLineDash([3, 3]);
    stroke(pen, middles, "#555555", 1);
    pen.setLineDash([]);
    pen.font = "italic bold 17px serif";
    middles.forEach(([x, y], k) => {
      pen.beginPath();
      pen.arc(x, y, 13, 0, 2 * Math.PI);
      pen.strokeStyle = pen.fillStyle = MARKS[k];
      pen.lineWidth = 2;
      pen.stroke();
      const name = ["pq"[k], x + (x > middles[1 - k][0] ? 17 : -26), y + (k ? 22 : -14)];
      pen.strokeStyle = "#fff";
      pen.lineWidth = 4;
      pen.strokeText(...name);
      pen.fillText(...name);
    });
  }

  function addMenu(bar, scenes, show) {
    if (scenes.length < 2) return;
    const menu = add(bar, "select", "color:#222;background:#fff", { ariaLabel: "Shape" });
    scenes.forEach(({ caption }) => add(menu, "option", "", { textContent: caption }));
    menu.onchange = () => show(menu.selectedIndex);
  }

  function addFilm(bar, scenes, show) {
    const look = "width:5em;color:#222;background:#eee;border:1px solid #888;border-radius:4px";
    const button = add(bar, "button", look);
    const range = { type: "range", max: scenes.length - 1, value: 0, ariaLabel: "Frame" };
    const slider = add(bar, "input", "flex:1", range);
    const caption = add(bar, "output", "flex:1 1 100%;text-align:center", { ariaLive: "off" });
    let timer;
    const go = (frame) => {
      slider.value = frame;
      caption.textContent = scenes[frame].caption;
      show(frame);
    };
    const play = (on) => {
      clearInterval(timer);
      timer = on && setInterval(() => go((slider.valueAsNumber + 1) % scenes.length), 80);
      button.textContent = on ? "Pause" : "Play";
    };
    let wanted = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    button.onclick = () => play((wanted = !timer));
    slider.oninput = () => {
      play((wanted = false));
      go(slider.valueAsNumber);
    };
    new IntersectionObserver((seen) => play(wanted && seen.at(-1).isIntersecting)).observe(bar);
    play(false);
    go(0);
  }

  function addMatrix(row, bar, { picture, values }, state, shape) {
    const size = values.length;
    const entry = (p, q) => values[Math.max(p, q)][Math.min(p, q)] / 1e4;
    const image = Object.assign(new Image(), { src: picture });
    const style = "flex:0 1 300px;width:300px;aspect-ratio:1;outline:1px solid #555;cursor:crosshair";
    const map = canvas(row, style, "The writhe matrix. Arrow keys pick an entry.", (pen, width) => {
      const cell = width / size;
      const rule = (at, colour, across) => {
        const ends = [0, width].map((end) => (across ? [end, at * cell] : [at * cell, end]));
        stroke(pen, ends, colour, 1);
      };
      pen.imageSmoothingEnabled = false;
      pen.drawImage(image, 0, 0, width, width);
      state.bonds.forEach(({ chain }, i) => {
        if (i && chain !== state.bonds[i - 1].chain) [0, 1].forEach((way) => rule(i, "#999", way));
      });
      pen.setLineDash([3, 3]);
      state.marked.forEach((i, k) => rule(i + 0.5, MARKS[k], k === 0));
    });
    image.onload = map.redraw;

    const readout = add(bar, "output", "flex:1 1 100%;text-align:center;font-weight:bold");
    const mark = (p, q) => {
      [p, q] = state.marked = [p, q].map((i) => clamp(Math.floor(i), size - 1));
      const value = (entry(p, q) > 0 ? "+" : "") + entry(p, q).toFixed(4).replace("-", "\u2212");
      readout.textContent = `row p = ${p}, column q = ${q}: ${value}`;
      map.redraw();
      shape.redraw();
    };
    map.onpointermove = map.onpointerdown = ({ offsetX, offsetY }) =>
      mark((offsetY * size) / map.clientHeight, (offsetX * size) / map.clientWidth);
    onArrows(map, (right, down) => mark(state.marked[0] + down, state.marked[1] + right));
    map.onclick = () => {
      const [a, b] = state.marked.map((i) => mix(state.bonds[i].from, state.bonds[i].to, 0.5));
      const apart = a.map((value, k) => value - b[k]);
      const [x, y, z] = state.axes.map((axis) => dot(axis, apart));
      state.axes = turned(state.axes, -Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z)));
      shape.redraw();
    };
    const tops = values.map((each) => Math.max(...each.map(Math.abs)));
    const p = tops.indexOf(Math.max(...tops));
    mark(p, values[p].map(Math.abs).indexOf(tops[p]));
  }

  function start(root) {
    const data = JSON.parse(root.dataset.view);
    const { kind, scenes } = data;
    const { alt } = root.querySelector("img");
    root.replaceChildren();
    delete root.dataset.view;
    root.style.cssText = "background:#fff;color:#222;padding:8px;border-radius:4px;font-size:14px";
    const line = "display:flex;flex-wrap:wrap;gap:6px 12px;justify-content:center;align-items:center";
    const [row, bar] = [add(root, "div", line), add(root, "div", `${line};margin-top:8px`)];

    const axes = [0, 1, 2].map((i) => [0, 1, 2].map((k) => +(i === k)));
    const state = { bonds: bondsOf(scenes[0]), axes, marked: [] };
    const style = "flex:1 1 280px;width:280px;height:340px;cursor:grab";
    const shape = canvas(row, style, `${alt}. Arrow keys turn it.`, (...to) => drawTubes(...to, state));
    const turn = (right, down) => {
      state.axes = turned(state.axes, right, down);
      shape.redraw();
    };
    let last;
    shape.onpointerdown = (event) => shape.setPointerCapture((last = event).pointerId);
    shape.onpointermove = (event) => {
      if (!shape.hasPointerCapture(event.pointerId)) return;
      turn((event.clientX - last.clientX) / 100, (event.clientY - last.clientY) / 100);
      last = event;
    };
    onArrows(shape, (right, down) => turn(right / 8, down / 8));

    const show = (scene) => {
      state.bonds = bondsOf(scenes[scene]);
      shape.redraw();
    };
    let hint = "Drag the curve to turn it.";
    if (kind === "menu") addMenu(bar, scenes, show);
    if (kind === "film") addFilm(bar, scenes, show);
    if (kind === "matrix") {
      addMatrix(row, bar, data, state, shape);
      hint += " Point at an entry to see its bonds; click it to look along the line between them.";
    }
    add(bar, "span", "color:#555;text-align:center", { textContent: hint });
  }

  document.querySelectorAll(".linkml-view[data-view]").forEach(start);
})();
