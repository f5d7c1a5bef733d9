import type { Action, CompiledStep } from '../../plan/compiled.js';
import { agent } from './agent.js';
import { code } from './code.js';
import { forEach } from './for-each.js';
import type { ActionOf, Kind } from './kind.js';
import { llm } from './llm.js';
import { receive } from './receive.js';
import { repeat } from './repeat.js';
import { subPlan } from './sub-plan.js';
import { task } from './task.js';
import { tool } from './tool.js';
import { turn } from './turn.js';
import { wait } from './wait.js';

const kinds: { [Name in Action['kind']]: Kind<ActionOf<Name>> } = {
  tool,
  llm,
  code,
  plan: subPlan,
  task,
  wait,
  receive,
  agent,
};

/** A loop is a kind of its own, and its instances are of its action's kind. */
export function kindOf(spec: CompiledStep, isInstance: boolean): Kind {
  if (spec.role === 'turn') return turn;
  const loop = spec.forEach ? forEach : spec.repeat && repeat;
  return loop && !isInstance ? loop : kinds[spec.action.kind];
}
