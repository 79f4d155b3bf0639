// Draws the view that screen.py sends, and sends back what is clicked. It knows no game.

// The tools come first, so that nothing that grows can move them from under the pointer.
const PAGE = `
  <div class="tools">
    <button class="back">Back</button>
    <input class="frame" type="range" min="0" aria-label="Step through the game">
    <button class="on">Next</button>
    <span class="number"></span>
    <button class="ask">Hint</button>
    <button class="undo">Undo</button>
    <input class="typed" type="text" placeholder="Type a move" aria-label="Type a move">
  </div>
  <div class="picture"></div>
  <div class="side">
    <div class="log" role="log" aria-label="The game so far" tabindex="0"></div>
    <div class="controls">
      <div class="prompt" role="status"></div>
      <div class="points"></div>
      <div class="moves" role="group" aria-label="Moves" tabindex="-1"></div>
      <div class="notes"></div>
      <div class="problem" role="alert"></div>
      <div class="seats"></div>
    </div>
  </div>
  <details class="rules"><summary>Rules</summary><div></div></details>`;

const PATIENCE_MS = 2000;
const UNHEARD = "The kernel is busy or gone. If it has restarted, run this cell again.";

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children); // strings stay text
  return element;
}

function table(rows) {
  const row = (cells, index) => make("tr", {}, ...cells.map((cell) => make(index ? "td" : "th", {}, cell)));
  return make("table", {}, ...rows.map(row));
}

// A double click's second half may land in the next position, so it never counts.
const once = (deed) => (event) => event.detail > 1 || deed();

function render({ model, el }) {
  const root = make("div", { className: "skull-spiel", innerHTML: PAGE });
  const part = (name) => root.querySelector(`.${name}`);
  const spots = () => [...root.querySelectorAll("[data-spot]")];
  let view, timer, alarm, drawn, sent, isWaiting, chosen = [];

  function send(deed, value) {
    if (isWaiting) return; // the kernel is at work, and would answer neither this nor its alarm
    sent = deed;
    clearTimeout(timer);
    alarm ??= setTimeout(() => {
      part("prompt").textContent = view.prompt;
      part("problem").textContent = UNHEARD;
    }, PATIENCE_MS);
    if (["move", "type", "hint"].includes(deed)) part("prompt").textContent = "Thinking…";
    try {
      model.send({ do: deed, value, position: view.position });
    } catch {
      // Some notebooks refuse to send to a kernel that is gone, and others send in vain.
    }
  }

  function heard() {
    alarm = clearTimeout(alarm);
    isWaiting = ["move", "type", "hint"].includes(sent);
  }

  // The moves that use all these spots of the picture.
  function fitting(elements) {
    const count = (names, name) => names.filter((each) => each === name).length;
    const names = elements.map((each) => each.dataset.spot);
    return view.moves.filter((move) => names.every((name) => count(move.spots, name) >= count(names, name)));
  }

  function choose(spot) {
    if (chosen.includes(spot)) chosen = chosen.filter((each) => each !== spot);
    else {
      chosen = fitting([...chosen, spot]).length ? [...chosen, spot] : [spot];
      const [move, another] = fitting(chosen);
      if (!another && !move.note) return send("move", move.action);
    }
    offer();
  }

  function offer() {
    const button = (label, deed) => make("button", { onclick: once(deed) }, label);
    const { next } = view, moves = view.has_buttons || chosen.length ? fitting(chosen) : [];
    const moveButton = (label, action) => button(label, () => send("move", action));
    const hint = !chosen.length && view.hint;
    if (hint) {
      // Each row begins with its move's button, so that no room is spent on the moves twice.
      const [heading, ...rows] = hint.rows;
      const pressable = rows.map(([label, ...cells], index) => [view.moves.length ? moveButton(label, hint.actions[index]) : label, ...cells]);
      part("moves").replaceChildren(make("div", { className: "hint" }, table([heading, ...pressable])));
    } else {
      part("moves").replaceChildren(
        ...(next ? [button(next.label, () => send(next.do, next.value))] : []),
        ...moves.map((move) => moveButton(move.label, move.action)),
      );
    }
    const notes = hint ? hint.notes : chosen.length ? new Set(moves.map((move) => move.note)) : [];
    part("notes").replaceChildren(...[...notes].map((note) => make("p", {}, note)));
    part("prompt").textContent = chosen.length
      ? "Press a button, or click more cards. A second click puts a card back."
      : view.prompt;
    for (const spot of spots()) {
      const isLive = fitting([spot]).length > 0, isChosen = chosen.includes(spot);
      spot.classList.toggle("marked", view.marks.includes(spot.dataset.spot));
      spot.classList.toggle("live", isLive);
      spot.classList.toggle("chosen", isChosen);
      spot.classList.toggle("fits", !isChosen && chosen.length > 0 && fitting([...chosen, spot]).length > 0);
      spot.onclick = isLive ? once(() => choose(spot)) : null;
    }
  }

  function draw() {
    const focused = root.getRootNode().activeElement, hadFocus = root.contains(focused);
    const picture = part("picture");
    view = model.get("view");
    isWaiting = view.is_busy;
    chosen = [];
    if (drawn !== view.picture) {
      // The picture never shrinks, so the buttons stay where the pointer is.
      picture.style.minHeight = `${picture.offsetHeight}px`;
      picture.innerHTML = drawn = view.picture;
    }
    part("log").replaceChildren(...view.log.map(([text, ends]) => make("p", { className: ends ? "ending" : "" }, text)));
    requestAnimationFrame(() => (part("log").scrollTop = part("log").scrollHeight));
    part("points").replaceChildren(...view.tables.map(table));
    part("rules div").replaceChildren(...view.rules.map((text) => make("p", {}, text)));
    part("rules").hidden = !view.rules.length;
    for (const name of ["problem", "seats"]) part(name).textContent = view[name];
    if (sent === "type" && !view.problem) part("typed").value = sent = "";
    part("number").textContent = `Move ${view.move}`;
    part("ask").disabled = !view.can_hint || isWaiting;
    part("undo").disabled = !view.can_undo || isWaiting;
    part("back").disabled = view.frame === 0;
    part("on").disabled = view.frame === view.last;
    Object.assign(part("frame"), { max: view.last, value: view.frame });
    offer();
    if (hadFocus && (!focused.isConnected || focused.disabled)) part("moves").focus({ preventScroll: true });
    clearTimeout(timer);
    if (view.wait) timer = setTimeout(() => send("run", view.frame + 1), view.wait);
  }

  part("ask").onclick = once(() => send("hint"));
  part("undo").onclick = once(() => send("undo"));
  part("back").onclick = () => send("show", view.frame - 1);
  part("on").onclick = () => send(view.wait ? "run" : "show", view.frame + 1);
  part("frame").onchange = (event) => send("show", Number(event.target.value));
  // Keeps the notebook's own shortcuts away: there, `d d` deletes the cell.
  root.dataset.lmSuppressShortcuts = "true";
  root.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key !== "Enter") return;
    const { target } = event, typed = part("typed").value.trim();
    if (event.repeat) event.preventDefault();
    else if (target === part("typed") && typed && view.moves.length) send("type", typed);
    else if (view.next && [part("typed"), part("moves")].includes(target)) send(view.next.do, view.next.value);
  };
  el.append(root);
  model.on("change:view", draw);
  model.on("msg:custom", heard);
  draw();
  return () => {
    clearTimeout(timer);
    model.off("change:view", draw);
    model.off("msg:custom", heard);
  };
}

export default { render };
