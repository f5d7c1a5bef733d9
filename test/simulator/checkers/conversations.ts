// An agent makes just the calls that its model chose from what was on offer, and the model hears how each one ended.
import { isDeepStrictEqual } from 'node:util';
import { isUndo, isWrite } from '../tools.js';
import { choiceOf, isAgents, parentOf } from './addresses.js';

export class Conversations {
  /** By the name under which a conversation is stored: the calls that it ends with. */
  stored = new Map();

  /** By the address of a call: the tools on offer when it started. */
  offers = new Map();

  *watch(moment) {
    for (const { type, step_id } of moment.events)
      if (type === 'step_started' && isAgents(step_id))
        this.offers.set(step_id, moment.stepAt(parentOf(step_id)).agent.tools);
    for (const { call, told, outcome } of moment.truths)
      if (call.args.agent && told === 'returned') this.stored.set(outcome.output.stored, outcome.output.calls ?? []);
    for (const call of [...moment.used, ...moment.calls]) {
      if (!isAgents(call.stepId) || isUndo(call)) continue;
      yield* call.args.agent ? this.turnBegan(call, moment) : this.callBegan(call, moment);
    }
  }

  *turnBegan({ stepId, args: { agent, results = [], prompt } }, { rows }) {
    if ((agent.after === null) !== stepId.endsWith('/turn[0]')) yield `${stepId} has lost its conversation.`;
    const asked = (this.stored.get(agent.after) ?? []).map(({ id }) => id);
    if (
      !isDeepStrictEqual(
        asked,
        results.map(({ id }) => id),
      )
    )
      yield `${stepId} does not answer the calls of the turn before.`;
    if (results.length === 0 && !prompt) yield `${stepId} tells the model nothing.`;
    for (const { id, content, failed } of results) {
      const row = [...rows.values()].find(
        (each) => each.id.startsWith(`${parentOf(stepId)}/call`) && isAgents(each.id) && each.args.at === id,
      );
      const isDone = row?.status === 'completed';
      if (isDone === Boolean(failed) || (isDone && !content.endsWith(JSON.stringify(row.output))))
        yield `${stepId} is told wrongly how ${row?.id} ended.`;
    }
  }

  *callBegan(call, { rows, inFlight }) {
    const { stepId, tool, args, secrets } = call;
    const { chosen } = choiceOf(stepId, rows);
    const isAsChosen = chosen.tool === tool && isDeepStrictEqual({ ...chosen.args, edit: 0 }, { ...args, edit: 0 });
    if (!isAsChosen || chosen.fault || secrets) yield `${stepId} is not a sound call that the model chose.`;
    if (!this.offers.get(stepId).includes(tool)) yield `${stepId} calls ${tool}, which is not on offer.`;
    const isBeside = ({ call: other }) =>
      other && other !== call && parentOf(other.stepId) === parentOf(stepId) && isWrite(other);
    if (isWrite(call) && inFlight.some(isBeside)) yield `${stepId} writes while another call of its agent does.`;
  }
}
