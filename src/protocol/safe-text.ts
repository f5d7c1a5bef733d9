/** Characters that move the cursor, start an escape sequence or reorder the text around them. */
export const unsafeCharacters = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

const shortEscapes: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Users' text as one line that a terminal only shows. */
export function safe(text: string): string {
  return text.replace(
    unsafeCharacters,
    (character) => shortEscapes[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
