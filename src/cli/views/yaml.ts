import { Document, Scalar, visit } from 'yaml';
import type { Json } from '../../protocol.js';
import { safeJson } from '../terminal/text.js';

const escaped = (character: string): string => safeJson(character).slice(1, -1);
const unusual = /[^\n -~]/gu;
const needsEscape = (text: string): boolean => text.replace(unusual, escaped) !== text;

/** YAML that reads back as `value` and is safe in a terminal, without its last line end. */
export function yamlText(value: Json): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      // Block text loses blank edges, and a fence in it could be taken for a model's reply.
      if (
        typeof node.value === 'string' &&
        (needsEscape(node.value) || /^\s|\n\s*\n$|[ ]\n?$|```|~~~/.test(node.value))
      ) {
        node.type = Scalar.QUOTE_DOUBLE;
      }
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(unusual, escaped).slice(0, -1);
}
