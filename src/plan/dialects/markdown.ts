/** Reads a numbered Markdown list as a list of sentences. */
import type { Place, Syntax } from '../read/syntax.js';

const marker = /^( *)\d{1,9}[.)](?:[ \t]+|$)/;
const heading = /^#{1,6}[ \t]+/;
const fence = /^\s*(?:```|~~~)/;
const bullet = /^[-*+][ \t]/;

interface Item {
  offset: number;
  /** A numbered line that starts further in than this item's own number is nested. */
  indent: number;
  /** The column of its text. */
  margin: number;
  lines: string[];
}

/** A model's reply may list its steps in prose and then give the plan as data, and then the data counts. */
export function isNumberedList(text: string, file: string | null): boolean {
  if (/\.(jsonc?|ya?ml)$/i.test(file ?? '')) return false;
  const item = /\.(md|markdown|txt)$/i.test(file ?? '') ? /^ {0,3}\d{1,9}[.)][ \t]+\S/m : /^\d{1,9}[.)][ \t]+\S/m;
  const data = /^(?:```|~~~)[`~]* *(?:json|ya?ml)|(?:^|["'])(?:steps|plan|rolling)["']? *:/m;
  return item.test(text) && !data.test(text);
}

function scan(text: string): { goal: string[]; items: Item[] } {
  const goal: string[] = [];
  const items: Item[] = [];
  let open: Item | undefined;
  let [offset, fenced, afterBlank] = [0, false, false];
  for (const line of text.split('\n')) {
    const [number, spaces = ''] = (fenced ? null : marker.exec(line)) ?? [];
    if (number !== undefined && spaces.length <= (open ? open.indent + 1 : 3)) {
      open = {
        offset: offset + number.length,
        indent: spaces.length,
        margin: number.length,
        lines: [line.slice(number.length)],
      };
      items.push(open);
    } else {
      const attached = !afterBlank || /^(?:\s|$)/.test(line) || bullet.test(line) || fence.test(line);
      if (!fenced && (heading.test(line) || !attached)) open = undefined;
      if (open) open.lines.push(line.slice(Math.min(open.margin, line.length - line.trimStart().length)));
      else if (line.trim() !== '') goal.push(fenced ? line : line.replace(heading, '').trim());
      if (fence.test(line)) fenced = !fenced;
    }
    afterBlank = line.trim() === '';
    offset += line.length + 1;
  }
  return { goal, items };
}

export const numberedList: Syntax = {
  parse(text) {
    const { goal, items } = scan(text);
    const sentences = items.map(({ lines }) => lines.join('\n').trim());
    return { ...(goal.length > 0 && { goal: goal.join('\n') }), sentences };
  },

  places(text) {
    const { items } = scan(text);
    const list: Place = { offset: 0, child: (index) => items[Number(index)] };
    return { offset: 0, child: (key) => (key === 'sentences' ? list : undefined) };
  },
};
