import { limits } from '../limits/versioned.js';

/** Characters that move the cursor, start an escape sequence, reorder the text around them or cannot be seen. */
export const unsafeCharacters = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

const shortEscapes: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Users' text as one line that a terminal only shows. */
export function safe(text: string): string {
  return text.replace(
    unsafeCharacters,
    (character) => shortEscapes[character] ?? character.split('').map(escapeUnit).join(''),
  );
}

/** The start of a long text. The mask finds a secret that is cut at this "…". */
export function shorten(text: string, most: number = limits.quotedCharacters): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Keeps both ends: a log or a report often says what matters last. */
export function cutToFit(text: string, characters: number): string {
  if (text.length <= characters) return text;
  const half = Math.floor(characters / 2);
  const cut = `${text.slice(0, half)}[… ${text.length - 2 * half} characters cut …]${text.slice(text.length - half)}`;
  // Providers refuse half of a surrogate pair.
  return cut.replace(/\p{Surrogate}/gu, '');
}

/** One UTF-16 unit, as JSON writes it. */
function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
