// @ts-check
/** @import { App } from "../app.js" */
/** @import { Interval, Part, Quality, Report } from "../types" */
import { button, div, element, fill, message, note, panel, span, svg, table } from "../dom.js";
import { call } from "../server.js";
import { decimal, say } from "../texts/index.js";
import { explained, translated } from "../texts/messages.js";

/** @param {App} app @returns {Part} */
export function progressView(app) {
  const [advice, curve, quality, training] = [div("advice", note(say("working"))), div(""), div(""), div("")];
  let shownTraining = "";

  async function load() {
    await app.outbox.send();
    /** @type {Report} */
    const report = await call("report");
    const { verdict, paper_rule_met: isMet } = report.advice;
    const counts = `${say("answerCount", report.answers)} · ${say("auditCount", report.audits)}`;
    fill(advice, element("h1", {}, say(`${verdict} title`)), element("p", {}, say(`${verdict} text`)), note(counts));
    fill(
      curve,
      report.curve.length > 1 ? learningCurve(report.curve) : note(say("noCurve")),
      note(say(isMet ? "ruleMet" : "ruleNotMet")),
    );
    const rows = Object.entries(report.relations).map(([name, each]) => {
      const id = app.schema.relations.find((type) => type.name === name)?.id;
      return qualityRow(id ? app.name(id) : name, each, report.learners[name]);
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
            contest.joint_wins ? "trainedWins" : "trainedLoses",
            decimal(contest.with_joint),
            decimal(contest.without_joint),
            contest.held_out,
          ),
        ),
      !now.running && button("", start, say("trainNow")),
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

/** @param {string} name @param {Quality} quality @param {string} [learner] */
function qualityRow(name, quality, learner) {
  const learners = learner
    ?.split("+")
    .map((each) => (each === "starter" || each === "quick" || each === "joint" ? say(each) : each));
  return [
    name,
    String(quality.examples),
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
