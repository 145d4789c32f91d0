// @ts-check
// The server speaks English, as the command line does. These are its messages that the page's users can meet.
import { language } from "./index.js";

/** A phrase of the message, then what to say in French and in Spanish. `$1` is what the phrase captured. @type {[RegExp, string, string][]} */
const MESSAGES = [
  // Storage and access
  [
    /Free some disk space|Check the disk and its free space|No space left on device/,
    "Le disque est plein ou défaillant. Libérez de la place : tout ce qui est enregistré est intact.",
    "El disco está lleno o falla. Libere espacio: todo lo guardado está intacto.",
  ],
  [
    /Another program is writing to it/,
    "Un autre programme écrit dans le projet. Réessayez quand il aura fini.",
    "Otro programa está escribiendo en el proyecto. Inténtelo cuando termine.",
  ],
  [
    /Check the permissions of the folder/,
    "Le projet ne peut pas être modifié. Vérifiez les droits sur son dossier.",
    "No se puede modificar el proyecto. Revise los permisos de su carpeta.",
  ],
  [
    /The token is missing or wrong/,
    "Votre lien n’est plus valable. Demandez-en un autre à qui a lancé relatum.",
    "Su enlace ya no es válido. Pida otro a quien inició relatum.",
  ],
  [
    /Only a manager's link/,
    "Seul un lien créé avec --manager permet de faire cela.",
    "Solo un enlace creado con --manager permite hacer esto.",
  ],
  [
    /now serves another project/,
    "Cette adresse sert maintenant un autre projet. Rechargez la page pour y travailler.",
    "Esta dirección sirve ahora otro proyecto. Recargue la página para trabajar en él.",
  ],
  [
    /The request is over the limit/,
    "L’envoi est trop gros. Envoyez-en moins à la fois.",
    "El envío es demasiado grande. Envíe menos cada vez.",
  ],
  // Answers, types and models
  [
    /was removed from the project|has no document/,
    "Ce document a été effacé du projet.",
    "Ese documento se ha borrado del proyecto.",
  ],
  [
    /Reload the page/,
    "Les documents ou les types ont été modifiés entre-temps. Rechargez la page.",
    "Los documentos o los tipos han cambiado entretanto. Recargue la página.",
  ],
  [
    /needs a name of its own|another type has this name/,
    "Chaque type doit avoir un nom, différent de celui des autres.",
    "Cada tipo necesita un nombre distinto del de los demás.",
  ],
  [
    /no answer gives an example|cannot find entities yet/,
    "Il n’y a pas encore de modèle. Répondez d’abord à quelques questions.",
    "Aún no hay modelo. Responda antes a algunas preguntas.",
  ],
  [
    /There is no model yet/,
    "Il n’y a pas encore de modèle. Ajoutez des documents et des types, ou patientez un instant.",
    "Aún no hay modelo. Añada documentos y tipos, o espere un momento.",
  ],
  [/has no word to label/, "Cette phrase n’a aucun mot à annoter.", "Esta frase no tiene palabras que anotar."],
  [
    /this page shows up to/,
    "Le graphe est trop grand pour cette page. Exportez-le depuis l’onglet Projet.",
    "El grafo es demasiado grande para esta página. Expórtelo desde la pestaña Proyecto.",
  ],
  [/Training: step (\d+) of (\d+)/, "Étape $1 sur $2.", "Paso $1 de $2."],
  [
    /perhaps for lack of memory/,
    "Il a été interrompu, peut-être faute de mémoire.",
    "Se ha interrumpido, quizá por falta de memoria.",
  ],
  [
    /^(.*(?:schema|settings)\.toml.*)$/,
    "Un fichier du projet contient une erreur. Corrigez-le ; voici le détail, en anglais : $1",
    "Un archivo del proyecto tiene un error. Corríjalo; este es el detalle, en inglés: $1",
  ],
  // Dropped files
  [
    /^(.+?): .*Run OCR/,
    "« $1 » ne contient que des images. Passez-le d’abord à la reconnaissance de texte (OCR).",
    "«$1» solo contiene imágenes. Páselo antes por un reconocimiento de texto (OCR).",
  ],
  [
    /^(.+?): .*has a password/,
    "« $1 » est abîmé ou protégé par un mot de passe. Enregistrez-en une copie non protégée.",
    "«$1» está dañado o tiene contraseña. Guarde una copia sin ella.",
  ],
  [
    /^(.+?): (?:relatum does not read|this is not text)/,
    "« $1 » est d’un type que relatum ne lit pas. Enregistrez-le en .docx, .pdf, .txt ou .csv.",
    "«$1» es de un tipo que relatum no lee. Guárdelo como .docx, .pdf, .txt o .csv.",
  ],
  [
    /^(.+?): .*Unpack/,
    "« $1 » n’a pas pu être décompressé. Décompressez-le, puis déposez le dossier.",
    "No se ha podido descomprimir «$1». Descomprímalo y suelte la carpeta.",
  ],
  [
    /^(.+?): .*Split it/,
    "« $1 » est trop gros. Découpez-le en plusieurs fichiers.",
    "«$1» es demasiado grande. Divídalo en varios archivos.",
  ],
  [
    /^(.+?): no documents here/,
    "« $1 » ne contient aucun document lisible.",
    "«$1» no contiene ningún documento legible.",
  ],
  [
    /^(.+?): .*--text-column/,
    "Dans « $1 », on ne sait pas quelle colonne contient le texte. Nommez-la « texte ».",
    "En «$1» no se sabe qué columna contiene el texto. Llámela «texto».",
  ],
];

/** The message in the page's language, if it is a known one. @param {string} message */
export function translated(message) {
  if (language === "en") return message;
  for (const [phrase, fr, es] of MESSAGES) {
    const found = phrase.exec(message);
    if (found) return { fr, es }[language].replace(/\$(\d)/g, (_, number) => found[number]);
  }
  return undefined;
}

/** @param {string} message */
export const explained = (message) =>
  translated(message) ??
  `${language === "fr" ? "Cela n’a pas marché. Voici la cause, en anglais :" : "No ha funcionado. Esta es la causa, en inglés:"} ${message}`;
