import type { CallOptions } from './call.js';

/** For a question to the planner or the judge, which must have answered by `timeoutMs`, and must stop on `signal`. */
export interface QuestionOptions extends Pick<CallOptions, 'signal' | 'log' | 'openLog' | 'watch'> {
  timeoutMs: number;
  /** Differs from one question to the next. */
  key: string;
  /** The same for a question and its repairs. */
  conversation: string;
}
