// @ts-check
import { askView } from "./ask.js";

/** Whole sentences, in the order in which the model would ask about their pairs. @param {import("../app.js").App} app */
export const correctView = (app) => askView(app, true);
