// @ts-check
/** @import { App } from "../app.js" */
/** @import { Child } from "../dom.js" */
/** @import { Interval, Part, Quality, Report, State } from "../types" */
import { button, div, element, fill, message, note, panel, span, svg, table } from "../dom.js";
import { call } from "../server.js";
import { decimal, say } from "../texts/index.js";
import { explained, translated } from "../texts/messages.js";
import { searchLike } from "./search.js";

const FEW_EXAMPLES = 10;

/** @param {App} app @returns {Part} */
export function progressView(app) {
  const [advice, curve, quality, training] = [div("advice", note(say("working"))), div(""), div(""), div("")];
  let shownTraining = "";

  async function load() {
    await app.outbox.send();
    /** @type {Report} */
    const report = await call("report");
    const { verdict } = report.advice;
    const counts = `${say("answerCount", report.answers)} · ${say("auditCount", report.audits)}`;
    fill(advice, element("h1", {}, say(`${verdict} title`)), element("p", {}, say(`${verdict} text`)), note(counts));
    // Until the audits hold enough true relations to tell recall, the curve would be a meaningless line.
    if (report.curve.length < 2 || !report.overall.recall) fill(curve, note(say("noCurve")));
    else fill(curve, learningCurve(report.curve), report.whole_sentences && note(say("curveHelp")));
    const rows = Object.entries(report.relations).map(([name, each]) => {
      const type = app.schema.relations.find((known) => known.name === name);
      const isWanting = type && each.examples < FEW_EXAMPLES && !report.learners[name]?.includes("starter");
      const like = type && (type.examples[0] || type.description || app.name(type.id));
      const find = isWanting && like && button("quiet", () => searchLike(like), say("findExamples"));
      return qualityRow(type ? app.name(type.id) : name, each, report.learners[name], find);
    });
    const headings = [
      say("relation"),
      say("examples"),
      say("precision"),
      say(report.whole_sentences ? "recall" : "recallFound"),
      say("learner"),
    ];
    fill(
      quality,
      table(headings, [qualityRow(say("allRelations"), report.overall), ...rows]),
      note(say("qualityHelp")),
    );
  }

  function drawTraining() {
    const now = app.state.training;
    if (shownTraining === JSON.stringify(now)) return;
    if (shownTraining && JSON.parse(shownTraining).trained_on !== now.trained_on) load();
    shownTraining = JSON.stringify(now);
    const { contest } = now;
    const start = async () => (await call("training", {}), fill(training, note(say("working"))), (shownTraining = ""));
    const idle = now.too_few
      ? say("tooFewToTrain")
      : now.next_in
        ? say("nextTraining", now.next_in)
        : say("notTraining");
    fill(
      training,
      element("p", {}, now.running ? say("trainingFor", now.seconds ?? 0) : idle),
      now.running && element("progress", { "aria-label": say("training") }),
      now.doing && note(translated(now.doing)),
      now.failure && element("p", {}, say("trainingFailed", explained(now.failure))),
      contest &&
        element(
          "p",
          {},
          say(
            outcome(contest),
            decimal(contest.with_joint),
            decimal(contest.without_joint),
            contest.held_out,
          ),
        ),
      !now.running && !now.too_few && button("", start, say("trainNow")),
      note(say("trainingHelp")),
    );
  }

  if (!app.state.documents || !app.schema.entities.length)
    return { root: message(say("emptyTitle"), say("emptyText")) };
  return {
    root: div(
      "column",
      advice,
      div("halves", panel(say("curve"), curve), panel(say("training"), training)),
      panel(say("quality"), quality),
    ),
    shown: load,
    update: drawTraining,
  };
}

/** @param {NonNullable<State["training"]["contest"]>} contest */
function outcome({ joint_wins, with_joint, without_joint }) {
  if (with_joint > without_joint) return joint_wins ? "trainedWins" : "trainedUnsure";
  return joint_wins ? "trainedFindsEntities" : "trainedLoses";
}

/** @param {string} name @param {Quality} quality @param {string} [learner] @param {Child} [find] */
function qualityRow(name, quality, learner, find) {
  const learners = learner
    ?.split("+")
    .map((each) => (each === "starter" || each === "quick" || each === "joint" ? say(each) : each));
  return [
    name,
    span("count", String(quality.examples), find),
    intervalBar(quality.precision),
    intervalBar(quality.recall),
    span("note", learners?.join(" + ")),
  ];
}

/** @param {Interval | null} interval */
function intervalBar(interval) {
  if (!interval) return span("note", say("tooFew"));
  const [low, value, high] = [interval.low, interval.value, interval.high].map((share) => 4 + 100 * share);
  const bar = svg(
    "svg",
    { width: 108, height: 12, "aria-hidden": "true" },
    svg("path", { class: "axis", d: "M4,6H104" }),
    svg("path", { class: "range", d: `M${low},6H${high}` }),
    svg("circle", { cx: value, cy: 6, r: 4 }),
  );
  return span(
    "interval",
    bar,
    decimal(interval.value),
    span("note", `${decimal(interval.low)}–${decimal(interval.high)}`),
  );
}

/** @param {Report["curve"]} points */
function learningCurve(points) {
  const most = Math.max(1, points[points.length - 1][0]);
  const [x, y] = [
    (/** @type {number} */ answers) => 38 + (390 * answers) / most,
    (/** @type {number} */ f1) => 170 - 160 * f1,
  ];
  const description = points.map(([answers, f1]) => `${answers}: ${decimal(f1)}`).join("; ");
  return svg(
    "svg",
    { class: "curve", viewBox: "0 0 450 205", role: "img", "aria-label": description },
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((f1) => [
      svg("path", { class: "axis", d: `M38,${y(f1)}H428` }),
      svg("text", { x: 31, y: y(f1) + 4, "text-anchor": "end" }, decimal(f1)),
    ]),
    ...[0, Math.round(most / 2), most].map((answers) =>
      svg("text", { x: x(answers), y: 186, "text-anchor": "middle" }, String(answers)),
    ),
    svg("text", { x: 233, y: 202, "text-anchor": "middle" }, say("curveAxes")),
    svg("polyline", { points: points.map(([answers, f1]) => `${x(answers)},${y(f1)}`).join(" ") }),
    ...points.map(([answers, f1]) => svg("circle", { cx: x(answers), cy: y(f1), r: 3 })),
  );
}
