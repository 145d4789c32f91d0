// @ts-check
// Correcting a whole sentence, by keyboard or mouse. What the keys do depends on what is selected, and the panel
// under the sentence always lists it.
/** @import { App } from "./app.js" */
/** @import { Card, Content, Link, Mention, Part, Span } from "./types" */
import { drawDiagram } from "./diagram.js";
import { action, div, element, fill, note, span } from "./dom.js";
import { Draft } from "./draft.js";
import { STATUS_KEYS } from "./keys.js";
import { articleBox, statement, wordsOf } from "./sentence.js";
import { sentenceQuery } from "./server.js";
import { say } from "./texts/index.js";

/** @typedef {{key: string, cap?: string, label: string | Node, run: () => unknown, pressed?: boolean}} Command */

/**
 * @param {App} app @param {Card} card
 * @param {{answer: (content: Content) => void, cancel?: () => void, start?: Content}} host
 * @returns {Part}
 */
export function sentenceEditor(app, card, host) {
  const place = sentenceQuery(card.asked);
  const draft = app.drafts.get(place)?.follow(card) ?? new Draft(card, host.start ?? card);
  const [diagram, panel, article] = [div("diagram"), div("selection"), articleBox(card)];
  /** @type {ReturnType<typeof drawDiagram> | undefined} */
  let drawn;
  /** @type {Span} the selected words: where the selection began, and where it now is */
  let range = [0, 0];
  /** @type {Span[]} the earlier pieces of a name that has gaps */
  let pieces = [];
  let hasChosenWords = false;
  /** @type {Mention | Link | null} */
  let active = null;
  /** @type {Mention | null} the entity that a new relation starts from */
  let origin = null;

  const entity = () => (active && "spans" in active ? active : null);
  const link = () => (active && "head" in active ? active : null);

  /** @param {Mention | Link | null} item */
  function select(item) {
    [active, pieces, hasChosenWords] = [item, [], false];
    if (!entity()) origin = null;
    if (item && "spans" in item) range = [draft.extent(item)[1], draft.extent(item)[1]];
  }

  /** @param {number} word @param {boolean} extend */
  function moveTo(word, extend) {
    const to = Math.min(Math.max(word, 0), card.words.length - 1);
    [active, origin, range, hasChosenWords] = [null, null, [extend ? range[0] : to, to], true];
  }

  /** @param {number} step */
  function nextEntity(step) {
    const all = draft.entities.filter((other) => other !== origin || other === active);
    const ahead = all.findIndex((other) => draft.extent(other)[1] >= range[1]);
    const from = entity()
      ? all.indexOf(/** @type {Mention} */ (active))
      : (ahead < 0 ? all.length : ahead) - Number(step > 0);
    if (all.length) select(all.at((from + step) % all.length) ?? null);
  }

  /** @param {(type: string) => unknown} choose @param {string} [current] @returns {Command[]} */
  function entityTypes(choose, current) {
    return card.asked.entity_types
      .filter((type) => app.type(type))
      .map((type) => {
        const label = span(`swatch ${app.tint(type)}`, app.name(type));
        label.title = app.type(type)?.description ?? "";
        return { key: app.key(type), label, run: () => choose(type), pressed: current ? type === current : undefined };
      });
  }

  /** Each relation that the pair may have, turned round if the schema wants that. @param {Mention} one @param {Mention} other @param {(link: Omit<Link, "status">) => unknown} choose @returns {Command[]} */
  function relationTypes(one, other, choose) {
    return card.asked.relation_types.flatMap((type) => {
      const [head, tail] = app.allows(type, one, other) ? [one, other] : [other, one];
      if (!app.allows(type, head, tail)) return [];
      const label = span("", (head === one ? "" : "← ") + app.name(type));
      label.title = app.type(type)?.description ?? "";
      return {
        key: app.key(type),
        label,
        run: () => choose({ type, head, tail }),
        pressed: link() ? link()?.type === type : undefined,
      };
    });
  }

  /** The panel's heading and its rows of commands. @returns {[string | Node, ...Command[][]]} */
  function commands() {
    const [mention, relation] = [entity(), link()];
    const remove = {
      key: "Delete",
      cap: say("Delete"),
      label: say("remove"),
      run: () => (active && draft.remove(active), select(null)),
    };
    const others = { key: "E", label: say("nextEntity"), run: () => nextEntity(1) };
    if (relation) {
      /** @param {Partial<Link>} values */
      const set = (values) => {
        draft.change(() => Object.assign(relation, values));
        if (!draft.relations.includes(relation)) select(null);
      };
      const { head, tail } = relation;
      const statuses = Object.entries(STATUS_KEYS).map(([key, status]) => {
        const pressed = relation.status === status;
        return { key, label: say(status), pressed, run: () => set({ status: pressed ? "asserted" : status }) };
      });
      const reverse = app.allows(relation.type, tail, head)
        ? [{ key: "R", label: say("reverse"), run: () => set({ head: tail, tail: head }) }]
        : [];
      return [
        statement(app, card, relation),
        relationTypes(head, tail, set),
        [...reverse, ...statuses, remove, others],
      ];
    }
    if (origin) {
      const cancel = { key: "Escape", cap: say("Escape"), label: say("cancel"), run: () => (origin = null) };
      if (!mention || mention === origin) return [say("chooseTarget", wordsOf(card, origin)), [others, cancel]];
      const types = relationTypes(origin, mention, (chosen) => {
        /** @type {Link} */
        const made = { ...chosen, status: "asserted" };
        draft.change(() => draft.relations.push(made));
        select(draft.relations.includes(made) ? made : null);
      });
      const heading = `${wordsOf(card, origin)} → ${wordsOf(card, mention)}`;
      return [types.length ? heading : `${heading}: ${say("noRelationFits")}`, types, [others, cancel]];
    }
    if (mention) {
      /** @param {0 | 1} side @param {number} step */
      const resize = (side, step) => () => {
        draft.resize(mention, side, draft.extent(mention)[side] + step);
        select(draft.same(mention));
      };
      const retype = (/** @type {string} */ type) => (
        draft.change(() => (mention.type = type)),
        select(draft.same(mention))
      );
      return [
        wordsOf(card, mention),
        [
          ...entityTypes(retype, mention.type),
          { key: "L", label: say("link"), run: () => (origin = mention) },
          remove,
          others,
        ],
        [
          { key: "Shift ArrowUp", cap: "⇧↑", label: say("startEarlier"), run: resize(0, -1) },
          { key: "Shift ArrowDown", cap: "⇧↓", label: say("startLater"), run: resize(0, 1) },
          { key: "Shift ArrowLeft", cap: "⇧←", label: say("endEarlier"), run: resize(1, -1) },
          { key: "Shift ArrowRight", cap: "⇧→", label: say("endLater"), run: resize(1, 1) },
        ],
      ];
    }
    if (!card.words.length) return [""];
    const spans = draft.spansOf([...pieces, range]);
    const more = { key: "M", label: say("anotherPiece"), run: () => pieces.push(range) };
    const types = entityTypes((type) => select(draft.addEntity({ type, spans })));
    const clear = {
      key: "Shift Delete",
      cap: `⇧${say("Delete")}`,
      label: say("clearRelations"),
      run: () => draft.change(() => (draft.relations = [])),
    };
    const rest = [more, ...(draft.entities.length ? [others] : []), ...(draft.relations.length > 1 ? [clear] : [])];
    return [wordsOf(card, { type: "", spans }), types, rest];
  }

  /** @param {() => void} end */
  const closing = (end) => () => ((isOpen = false), app.drafts.delete(place), end());
  let isOpen = true;
  /** @type {Command[]} */
  const always = [
    { key: "Enter", cap: say("Enter"), label: say("complete"), run: closing(() => host.answer(draft.content)) },
    {
      key: "Shift Enter",
      cap: `⇧${say("Enter")}`,
      label: say("partial"),
      run: closing(() => host.answer({ ...draft.content, complete: false })),
    },
    host.cancel
      ? { key: "Escape", cap: say("Escape"), label: say("cancel"), run: closing(host.cancel) }
      : { key: "S", label: say("skip"), run: closing(() => host.answer({ skipped: true })) },
    { key: "Space", cap: say("Space"), label: say("article"), run: article.toggle },
  ];

  /** @param {Command} command */
  function commandButton({ key, cap, label, run, pressed }) {
    const made = action(cap ?? (key || "·"), "", () => (run(), draw()), {
      "aria-pressed": pressed === undefined ? false : String(pressed),
    });
    made.append(label);
    return made;
  }

  const undoing = commandButton({ key: "U", label: say("undoChange"), run: () => draft.undo() && select(null) });

  function draw() {
    if (!isOpen || !diagram.isConnected) return;
    if (draft.past.length) app.drafts.set(place, draft);
    else app.drafts.delete(place);
    undoing.hidden = !draft.past.length;
    drawn = drawDiagram(diagram, app, draft);
    for (const [item, made] of drawn.buttons) {
      made.addEventListener("focus", () => active !== item && (select(item), drawSelection()));
    }
    drawSelection();
  }

  function drawSelection() {
    if (!drawn) return;
    const mentions = [entity(), origin, link()?.head, link()?.tail].flatMap((item) => item ?? []);
    const ranges = active
      ? mentions.flatMap(({ spans }) => spans.map((piece) => draft.wordRange(piece)))
      : [...pieces, range];
    const isIn = (/** @type {number} */ word) =>
      ranges.some((ends) => Math.min(...ends) <= word && word <= Math.max(...ends));
    drawn.words.forEach((word, index) => word.classList.toggle("selected", isIn(index)));
    for (const [item, made] of drawn.buttons) {
      for (const part of [made, ...(drawn.shapes.get(item) ?? [])])
        part.classList.toggle("active", item === active || item === origin);
    }
    const focused = active && drawn.buttons.get(active);
    if (focused) focused.focus({ preventScroll: true });
    else if (diagram.contains(document.activeElement)) root.focus({ preventScroll: true });
    const [heading, ...rows] = commands();
    fill(
      panel,
      div("heading", heading),
      ...rows.map((row) => div("row", ...row.map(commandButton))),
      !active && note(say("editorHelp")),
    );
  }

  /** @param {string} key @param {boolean} shift */
  function move(key, shift) {
    const step = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
    const mention = entity();
    if (origin) return nextEntity(step);
    if (key === "ArrowLeft" || key === "ArrowRight") {
      return moveTo((mention && step < 0 ? draft.extent(mention)[0] : range[1]) + step, shift);
    }
    const boxes = drawn?.boxes ?? [];
    const { row, left } = boxes[range[1]] ?? {};
    const reached = boxes.findLastIndex((box) => box.row === row + step && box.left <= left + 30);
    if (reached >= 0) moveTo(reached, shift);
  }

  /** @param {Event} event */
  function under({ target }) {
    const word = /** @type {HTMLElement} */ (target).dataset?.word;
    const item = [...(drawn?.buttons ?? [])].find(([, made]) => made === target)?.[0];
    return { word: word === undefined ? undefined : Number(word), item };
  }

  /** @type {Mention | "words" | null} */
  let dragging = null;
  diagram.addEventListener("mousedown", (event) => {
    const [{ word, item }, mention] = [under(event), entity()];
    event.preventDefault();
    dragging = item && "spans" in item ? item : word === undefined ? null : "words";
    if (item) select(item);
    else if (word === undefined) select(null);
    else if (event.shiftKey && mention) {
      const [first, last] = draft.extent(mention);
      draft.resize(mention, word < (first + last) / 2 ? 0 : 1, word);
      select(draft.same(mention));
      dragging = null;
      return draw();
    } else {
      if ((event.ctrlKey || event.metaKey) && hasChosenWords) pieces.push(range);
      moveTo(word, event.shiftKey);
    }
    drawSelection();
  });
  diagram.addEventListener("mouseover", (event) => {
    const { word, item } = under(event);
    if (!event.buttons) dragging = null;
    if (dragging === "words" && word !== undefined) moveTo(word, true);
    else if (dragging && dragging !== "words" && item && "spans" in item)
      [origin, active] = [item === dragging ? null : dragging, item];
    else return;
    drawSelection();
  });

  const root = element(
    "div",
    { class: "question editor", tabindex: -1, "data-key": card.key },
    div("prompt", element("h1", {}, say("sentencePrompt")), card.asked.audit && span("badge", say("audit"))),
    diagram,
    article.root,
    div("dock", panel, div("row finish", ...always.map(commandButton), undoing)),
  );
  let width = 0;
  const resizing = new ResizeObserver(
    () => width !== root.clientWidth && ((width = root.clientWidth), requestAnimationFrame(draw)),
  );

  return {
    root,
    shown() {
      width = root.clientWidth;
      draw();
      resizing.observe(root);
    },
    close: () => resizing.disconnect(),
    key(pressed, { shiftKey }) {
      const plain = pressed === "Backspace" ? "Delete" : pressed;
      const key = shiftKey && /^(Arrow|Enter|Delete)/.test(plain) ? `Shift ${plain}` : plain;
      const [, ...rows] = commands();
      const command = [...rows.flat(), ...always].find((known) => known.key === key);
      if (key === "Escape" && !origin && (active || pieces.length)) select(null);
      else if (key === "E" && shiftKey) nextEntity(-1);
      else if (command) command.run();
      else if (pressed.startsWith("Arrow")) move(pressed, shiftKey);
      else if (key === "U" && draft.undo()) select(null);
      else return false;
      draw();
      (active ? drawn?.buttons.get(active) : drawn?.words[range[1]])?.scrollIntoView({ block: "nearest" });
      return true;
    },
  };
}
