/** One line that an attempt logged or printed. */
export interface LogLine {
  /** When the worker got it, by the worker's clock. */
  at: string;
  /** The judge and the planner log as `@judge` and `@planner`, within the step that they work for, if there is one. */
  step_id: string;
  attempt: number;
  /** `log`, `stdout`, `stderr`, `prompt`, `reply` or `reasoning`. Expect others too. */
  stream: string;
  /** Without its line break. */
  text: string;
  /** The line was not finished. The attempt's next line on this stream, if there is one, goes on from it. */
  partial?: true;
  /** Set on the line that stands for what was cut from the middle of a long log. */
  cut_bytes?: number;
}

/** The stream of `ctx.log`. */
export const logStream = 'log';

export const modelStreams = { prompt: 'prompt', reply: 'reply', reasoning: 'reasoning' } as const;

export function isModelStream(stream: string): boolean {
  return Object.hasOwn(modelStreams, stream);
}

/** The `step_id` of the judge's or the planner's lines. No step's id has an `@`. */
export function roleId(role: 'judge' | 'planner', stepId?: string): string {
  return stepId === undefined ? `@${role}` : `${stepId}/@${role}`;
}

/** How a test and a dry run name the undo of a step. */
export function undoId(stepId: string): string {
  return `${stepId}/@undo`;
}

export function isRoleId(id: string): boolean {
  return /(^|\/)@(judge|planner)$/.test(id);
}
