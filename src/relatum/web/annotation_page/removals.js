// @ts-check
// A sentence's answer lists what is right. What the person deleted is wrong, and says so in answers of its own where
// the list cannot: if it is incomplete, or if it goes against an earlier answer, which is then a disagreement.
/** @import { Asked, Card, Content, Link, Mention } from "./types" */
import { sameMention } from "./sentence.js";

/** @param {Mention} mention */
const bare = ({ type, spans }) => ({ type, spans });

/** @param {Link} link @param {Link} other */
const sameWay = (link, other) => sameMention(link.head, other.head) && sameMention(link.tail, other.tail);

/** @param {Link} link @param {Link} other */
const samePair = (link, other) =>
  sameWay(link, other) || sameWay(link, { ...other, head: other.tail, tail: other.head });

/**
 * All that is to be stored for an answer, the answer itself last.
 * @param {Card} card @param {Content} content @returns {(Content & {asked: Asked})[]}
 */
export function withRemovals(card, content) {
  const own = { ...content, asked: card.asked };
  if (card.asked.pair || content.skipped) return [own];
  const [entities, relations, isPartial] = [
    content.entities ?? [],
    content.relations ?? [],
    content.complete === false,
  ];
  /** @param {Mention} mention */
  const isKept = (mention) => entities.some((entity) => sameMention(entity, mention));
  /** @param {Mention} head @param {Mention} tail @param {Link[]} links @returns {Asked} */
  const about = (head, tail, links) => ({
    ...card.asked,
    pair: [bare(head), bare(tail)],
    entity_types: [],
    relation_types: [...new Set(links.map((link) => link.type))],
    audit: null,
  });
  const names = card.entities
    .filter((mention) => isPartial && !isKept(mention))
    .map((mention) => ({ asked: about(mention, mention, []), wrong: [bare(mention)], settles: true }));
  const removed = card.relations
    .filter((link) => (isPartial || link.score == null) && isKept(link.head) && isKept(link.tail))
    .filter((link) => !relations.some((other) => other.type === link.type && sameWay(link, other)));
  const pairs = removed
    .filter((link) => removed.find((other) => samePair(link, other)) === link)
    .map((link) => {
      const [gone, left] = [removed, relations].map((links) => links.filter((other) => samePair(link, other)));
      return { asked: about(link.head, link.tail, [...gone, ...left]), relations: left, settles: content.settles };
    });
  return [...names, ...pairs, own];
}
