import { awaitedEvent } from './events.js';
import { isAboutTurn } from './model-words.js';
import type { Request } from './report.js';
import { unsafeCharacters } from './safe-text.js';

/** The commands that answer a request. None names its step, so that a stale answer cannot land on a changed call. */
export function answers(runId: string, request: Request): [string, ...string[]] {
  const { id, kind } = request;
  const resolve = (...flags: string[]): string => commandLine('resolve', [runId, id], flags);
  switch (kind) {
    case 'approval':
      return [commandLine('approve', [runId, id]), commandLine('reject', [runId, id])];
    case 'task':
      return [resolve('--output', 'JSON'), resolve('--fail')];
    case 'escalation':
      if (isAboutTurn(request)) return [resolve('--retry'), resolve('--fail')];
      return [resolve('--retry'), resolve('--accept'), resolve('--output', 'JSON'), resolve('--fail')];
    case 'event':
      return [commandLine('send', [runId, awaitedEvent(request) ?? ''], ['--data', 'JSON']), resolve('--fail')];
    case 'replan':
      return [commandLine('revise', [runId, 'PLAN']), commandLine('abort', [runId])];
  }
}

/** A `dplan` command that can be pasted into a shell, whatever its operands hold. */
export function commandLine(command: string, operands: string[], flags: string[] = []): string {
  const looksLikeFlag = operands.some((operand) => operand.startsWith('-'));
  const words = looksLikeFlag ? [...flags, '--', ...operands] : [...operands, ...flags];
  return ['dplan', command, ...words.map(shellWord)].join(' ');
}

function shellWord(word: string): string {
  if (/^[\w@%+:,./-]+$/.test(word)) return word;
  if (word.search(unsafeCharacters) === -1) return `'${word.replaceAll("'", "'\\''")}'`;
  // Only this form of quoting can spell out a character that must not reach the terminal.
  return `$'${word.replace(/['\\]/g, '\\$&').replace(unsafeCharacters, byteEscapes)}'`;
}

function byteEscapes(character: string): string {
  return encodeURIComponent(character).toLowerCase().replaceAll('%', '\\x');
}
