import type { Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { select, text } from '@clack/prompts';
import { limits } from '../../limits.js';
import { swallowKeys } from '../terminal/keyboard.js';
import { fit, screenWidth } from '../terminal/width.js';

export interface Conversation {
  /** Fires when no answer is wanted any more. */
  signal: AbortSignal;
  /** Called on Ctrl-C, and has to fire the signal. */
  detach: () => void;
}

export interface Choice<Value> {
  label: string;
  value: Value;
}

/** What the library draws before a message or a label. */
const marginCells = 6;

/** Each question gives undefined on Escape, and throws the signal's reason once that has fired. */
export class Questions {
  constructor(private readonly conversation: Conversation) {}

  /** The first choice is the default. */
  async choose<Value>(message: string, choices: Choice<Value>[]): Promise<Value | undefined> {
    const options = choices.map(({ label }, value) => ({ label: oneLine(label), value }));
    const index = await this.put(() => select({ message: oneLine(message), options }));
    return typeof index === 'number' ? choices[index]?.value : undefined;
  }

  /** `initialValue` is drawn as it is, so it has to be safe. */
  async line(message: string, initialValue = ''): Promise<string | undefined> {
    const typed = await this.put(() => text({ message: oneLine(message), initialValue }));
    return typeof typed === 'string' ? typed : undefined;
  }

  async dropTypeAhead(): Promise<void> {
    const release = swallowKeys(this.conversation.detach);
    await sleep(limits.typeAheadMs);
    release();
  }

  private async put<Answer>(prompt: () => Promise<Answer>): Promise<Answer> {
    const { signal, detach } = this.conversation;
    const { stdin } = process;
    // The library's own `signal` leaves the choices on the screen, where Escape folds them away.
    const dismiss = (): void => void stdin.emit('keypress', undefined, { name: 'escape' });
    const keys = { detaches: false };
    const onKey = (_: unknown, { ctrl, name }: Key): void => {
      keys.detaches ||= ctrl === true && (name === 'c' || name === 'd');
      if (ctrl && name === 'd') queueMicrotask(dismiss);
    };
    // After Ctrl-Z and `fg`, readline leaves its input paused.
    const onContinue = (): void => void setImmediate(() => stdin.resume());
    signal.throwIfAborted();
    signal.addEventListener('abort', dismiss);
    stdin.on('keypress', onKey);
    process.on('SIGCONT', onContinue);
    const answer = await prompt().finally(() => {
      signal.removeEventListener('abort', dismiss);
      stdin.off('keypress', onKey);
      process.off('SIGCONT', onContinue);
    });
    if (keys.detaches) detach();
    signal.throwIfAborted();
    return answer;
  }
}

function oneLine(words: string): string {
  return fit(words, screenWidth() - marginCells);
}
