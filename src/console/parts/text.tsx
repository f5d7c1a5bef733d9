import type { ReactNode } from 'react';
import { count } from '../../protocol/amounts.js';
import { unsafeCharacters } from '../../protocol/safe-text.js';

/** Those that an emoji or a script needs: a selector after a picture, and a joiner between two letters that are not ASCII. */
const expected = /[\n\t]|(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]|(?<=\P{ASCII})[\u200c\u200d](?=\P{ASCII})/u;
const hidden = new RegExp(
  `((?:(?!${expected.source})(?:${unsafeCharacters.source}|\\p{Default_Ignorable_Code_Point}))+)`,
  'u',
);

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Users' text. A character that cannot be seen, or that reorders others, is shown by its code. */
export function Text({ children }: { children: string | null | undefined }): ReactNode {
  const parts = (children ?? '').split(hidden).map((part, at) =>
    at % 2 === 0 ? (
      part
    ) : (
      <mark key={at} className="hidden-character" title="A hidden character">
        {Array.from(part, codeOf).join(' ')}
      </mark>
    ),
  );
  return <bdi dir="ltr">{parts}</bdi>;
}

/** An id, a tool or the like. */
export function Name({ children }: { children: string | null | undefined }): ReactNode {
  return (
    <span className="name">
      <Text>{children}</Text>
    </span>
  );
}

/** The first of `total` names. */
export function Chips({ names, total }: { names: string[]; total: number }): ReactNode {
  return (
    <>
      {names.map((name) => (
        <span key={name} className="chip">
          <Text>{name}</Text>
        </span>
      ))}
      {total > names.length && <span className="quiet small">and {count(total - names.length)} more</span>}
    </>
  );
}
