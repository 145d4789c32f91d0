// @ts-check
/** @import { GraphEdge, LabelType, Language } from "./types" */

/** Each phrase in English, French and Spanish. A `|` parts the singular from the plural. */
const PHRASES = {
  search: ["Search for a name", "Chercher un nom", "Buscar un nombre"],
  noMatch: ["No name matches.", "Aucun nom ne correspond.", "Ningún nombre coincide."],
  overview: ["Overview", "Vue d’ensemble", "Vista general"],
  back: ["← Back", "← Retour", "← Volver"],
  names: ["# name|# names", "# nom|# noms", "# nombre|# nombres"],
  ties: ["# tie|# ties", "# lien|# liens", "# vínculo|# vínculos"],
  articles: ["# article|# articles", "# article|# articles", "# artículo|# artículos"],
  mentions: ["# mention|# mentions", "# mention|# mentions", "# mención|# menciones"],
  steps: ["# step|# steps", "# étape|# étapes", "# paso|# pasos"],
  reprints: ["# reprint|# reprints", "# reprise|# reprises", "# reproducción|# reproducciones"],
  more: ["Show more (#)", "Afficher plus (#)", "Mostrar más (#)"],
  page: ["page #", "page #", "página #"],
  score: ["score #", "score #", "puntuación #"],
  drawn: ["# drawn, the best attested", "# dessinés, les mieux attestés", "# dibujados, los mejor documentados"],
  drawMore: ["Draw more", "En dessiner plus", "Dibujar más"],
  fit: ["Fit", "Recadrer", "Encuadrar"],
  picture: ["Save the picture", "Enregistrer l’image", "Guardar la imagen"],
  relations: ["Relations", "Relations", "Relaciones"],
  only: ["only", "seule", "solo"],
  all: ["all", "toutes", "todas"],
  status: ["Status", "Statut", "Estado"],
  minScore: ["Lowest score", "Score minimal", "Puntuación mínima"],
  path: ["Path between two names", "Chemin entre deux noms", "Camino entre dos nombres"],
  from: ["From", "De", "De"],
  to: ["To", "À", "A"],
  noPath: [
    "Nothing links these two names with the present filters.",
    "Rien ne relie ces deux noms avec les filtres actuels.",
    "Nada une estos dos nombres con los filtros actuales.",
  ],
  noTies: [
    "No tie with the present filters.",
    "Aucun lien avec les filtres actuels.",
    "Ningún vínculo con los filtros actuales.",
  ],
  welcome: [
    "Click a name to see its neighbours, or a line to read the sentences behind it.",
    "Cliquez sur un nom pour voir ses voisins, ou sur un trait pour lire les phrases qui l’attestent.",
    "Pulse un nombre para ver sus vecinos, o una línea para leer las frases que la respaldan.",
  ],
  bestConnected: ["Best connected", "Les plus connectés", "Los más conectados"],
  aliases: ["Also written", "Autres graphies", "También escrito"],
  namesake: ["Possible namesake", "Homonyme possible", "Posible homónimo"],
  namesakeWhy: [
    "This name occurs in documents that have no other name in common. Check that it is one person.",
    "Ce nom figure dans des documents sans autre nom commun. Vérifiez qu’il s’agit d’une seule personne.",
    "Este nombre aparece en documentos sin otro nombre en común. Compruebe que es una sola persona.",
  ],
  correct: ["Merge or split this name", "Fusionner ou séparer ce nom", "Unir o separar este nombre"],
  correctHow: [
    "Put one of these in a file beside this page (graph.corrections.toml for graph.html) or in the project’s folder, complete it, and make the graph again.",
    "Copiez l’un de ces blocs dans un fichier à côté de cette page (graph.corrections.toml pour graph.html) ou dans le dossier du projet, complétez-le, puis refaites le graphe.",
    "Copie uno de estos bloques en un archivo junto a esta página (graph.corrections.toml para graph.html) o en la carpeta del proyecto, complételo y vuelva a crear el grafo.",
  ],
  asserted: ["stated", "affirmé", "afirmado"],
  former: ["former", "ancien", "anterior"],
  denied: ["denied", "démenti", "desmentido"],
  planned: ["planned", "prévu", "previsto"],
  alleged: ["alleged", "présumé", "presunto"],
  checked: ["✓ checked", "✓ vérifié", "✓ verificado"],
  unchecked: ["not checked", "non vérifié", "sin verificar"],
  rejected: ["rejected", "rejeté", "rechazado"],
  confirm: ["Confirm", "Confirmer", "Confirmar"],
  reject: ["Reject", "Rejeter", "Rechazar"],
  notSaved: ["Not saved: #", "Non enregistré : #", "No se ha guardado: #"],
  copy: ["Copy", "Copier", "Copiar"],
  copied: ["Copied", "Copié", "Copiado"],
  language: ["Language", "Langue", "Idioma"],
  theme: ["Light or dark", "Clair ou sombre", "Claro u oscuro"],
};

/** @type {Language[]} */
export const LANGUAGES = ["en", "fr", "es"];

/** The interface's words in one language. */
export class Words {
  /** @param {Language} language */
  constructor(language) {
    this.language = language;
    this.plurals = new Intl.PluralRules(language);
    this.numbers = new Intl.NumberFormat(language);
    this.scores = new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
    this.days = new Intl.DateTimeFormat(language === "en" ? "en-GB" : language, { dateStyle: "long", timeZone: "UTC" });
  }

  /** @param {keyof typeof PHRASES} key @param {number | string} value takes the place of `#` */
  say(key, value = "") {
    const [one, many = one] = PHRASES[key][LANGUAGES.indexOf(this.language)].split("|");
    if (typeof value === "string") return one.replace("#", () => value);
    return (this.plurals.select(value) === "one" ? one : many).replace("#", this.numbers.format(value));
  }

  /** @param {LabelType} type */
  type(type) {
    return type.display[this.language] ?? type.label.replaceAll("_", " ");
  }

  /** @param {GraphEdge} edge */
  relation(edge) {
    return this.type(edge.type) + (edge.status === "asserted" ? "" : ` (${this.say(edge.status)})`);
  }

  /** @param {string} date an ISO day is spelled out; anything else is shown as it was written */
  date(date) {
    const time = /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) : NaN;
    return Number.isNaN(time) ? date : this.days.format(time);
  }
}
