// A completed step never runs again, unless it or an earlier round was undone, or a person asks: by `--from`, or by `rerun`.
import { isUndo } from '../tools.js';
import { lineOf, Redo } from './addresses.js';

export class NeverAgain {
  completed = new Set();
  undone = new Set();
  redo = new Redo();

  *watch(moment) {
    const { completed, undone } = this;
    const isAsked = this.redo.watch(moment);
    for (const { type, step_id, status } of moment.events) {
      if (type === 'step_started' && completed.has(step_id)) yield `${step_id} had completed, and started again.`;
      if (type === 'step_started') undone.delete(step_id);
      if (type === 'step_ended' && status === 'completed') completed.add(step_id);
      if (type === 'undo_ended' && status === 'completed') {
        undone.add(step_id);
        for (const address of lineOf(step_id)) completed.delete(address);
      }
    }
    if (isAsked) for (const address of completed) if (isAsked(address)) completed.delete(address);
    for (const address of completed) if (this.redo.isDropped?.(address)) completed.delete(address);
    for (const call of [...moment.calls, ...moment.ahead]) {
      const { stepId } = call;
      if (isUndo(call) && undone.has(stepId)) yield `${stepId} was undone twice.`;
      if (!isUndo(call) && lineOf(stepId).some((address) => completed.has(address)))
        yield `${stepId} had completed, and was called again.`;
    }
    for (const address of completed)
      if (moment.rows.get(address)?.status !== 'completed') yield `${address} had completed, and no longer has.`;
  }
}
