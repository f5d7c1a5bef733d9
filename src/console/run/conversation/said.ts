/** What a turn's output holds. That of a row may be cut anywhere. */
import { isJsonObject, type Json, type JsonObject, type StepReport } from '../../../protocol.js';

export interface Chosen {
  /** Of the tool or the plan. */
  name: string;
  args: JsonObject;
}

function chosenIn(call: Json): Chosen {
  const { tool, plan, args } = isJsonObject(call) ? call : {};
  const name = tool ?? plan;
  return { name: typeof name === 'string' ? name : '', args: isJsonObject(args) ? args : {} };
}

export function saidIn({ output }: StepReport): { text?: Json; answer?: Json; calls: Chosen[] } {
  const { text, answer, calls } = isJsonObject(output) ? output : {};
  return { text, answer, calls: Array.isArray(calls) ? calls.map(chosenIn) : [] };
}
