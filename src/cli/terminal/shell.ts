import { unsafeCharacters } from './text.js';

/** A `dplan` command that can be pasted into a shell, whatever its operands hold. */
export function commandLine(command: string, operands: string[], flags: string[] = []): string {
  const looksLikeFlag = operands.some((operand) => operand.startsWith('-'));
  const words = looksLikeFlag ? [...flags, '--', ...operands] : [...operands, ...flags];
  return ['dplan', command, ...words.map(quote)].join(' ');
}

function quote(word: string): string {
  if (/^[\w@%+:,./-]+$/.test(word)) return word;
  if (word.search(unsafeCharacters) === -1) return `'${word.replaceAll("'", "'\\''")}'`;
  // Only this form of quoting can spell out a character that must not reach the terminal.
  return `$'${word.replace(/['\\]/g, '\\$&').replace(unsafeCharacters, byteEscapes)}'`;
}

function byteEscapes(character: string): string {
  return Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
}
