import { createRequire } from 'node:module';
import type * as measuring from 'string-width';
import { safe } from './text.js';

/** Text whose every character takes one cell. Measuring any other is hundreds of times slower. */
const narrow = /^[ -~…]*$/;
/** One character as a reader sees it, with its marks and whatever is joined to it. */
const glyph = /\p{RI}{2}|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.)*/gsu;
const glyphWidths = new Map<string, number>();

export function screenWidth(): number {
  return process.stdout.columns || Number(process.env.COLUMNS) || 80;
}

/** How many cells of a terminal the text takes. */
export function widthOf(text: string): number {
  return narrow.test(text) ? text.length : (text.match(glyph) ?? []).reduce((sum, one) => sum + glyphWidth(one), 0);
}

/** Users' text made safe, and cut to so many cells. */
export function fit(text: string, width: number): string {
  // No more than this can be shown, and the text may be megabytes long.
  const whole = safe(text.slice(0, width * 16));
  if (widthOf(whole) <= width) return whole;
  let kept = '';
  let used = 0;
  for (const [one] of whole.matchAll(glyph)) {
    used += glyphWidth(one);
    if (used >= width) break;
    kept += one;
  }
  return `${kept}…`;
}

/** Like `fit`, but keeps both ends. */
export function fitMiddle(text: string, width: number): string {
  const whole = safe(text);
  if (widthOf(whole) <= width) return whole;
  let end = '';
  for (const one of (whole.match(glyph) ?? []).reverse()) {
    if (widthOf(one + end) > width / 2) break;
    end = one + end;
  }
  return fit(whole, width - widthOf(end)) + end;
}

/** Safe, unpainted text in pieces of at most so many cells. */
export function wrap(text: string, width: number): string[] {
  const pieces: string[] = [];
  let piece = '';
  let used = 0;
  for (const [one] of text.matchAll(glyph)) {
    if (used > 0 && used + glyphWidth(one) > width) {
      pieces.push(piece);
      [piece, used] = ['', 0];
    }
    piece += one;
    used += glyphWidth(one);
  }
  return [...pieces, piece];
}

const require = createRequire(import.meta.url);

/** The library is slow to load, and most output has no need of it. `require` has no types of its own. */
function stringWidth(text: string): number {
  return (require('string-width') as typeof measuring).default(text);
}

function glyphWidth(one: string): number {
  const width = glyphWidths.get(one) ?? (narrow.test(one) ? one.length : stringWidth(one));
  glyphWidths.set(one, width);
  return width;
}
