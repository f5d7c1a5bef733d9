/** What the config says of a plan's quorums, and of the policy's. */
import type { Config } from '../config/index.js';
import { groupNames } from '../config/server.js';
import { didYouMean } from '../expression/nearest.js';
import type { Shortfall } from '../plan/check/catalog.js';
import type { CheckedPlan, CompiledPlan } from '../plan/compiled.js';
import { describeQuorum, isAction, isListed, type Quorum, type Role, savingIn } from '../protocol.js';
import { undoneBy } from '../tools/undo.js';
import type { Catalog } from './index.js';

export function mayApprove({ role }: { role: Role }): boolean {
  return role === 'approver' || role === 'operator';
}

/** Why nobody in the config could meet a quorum, if that is so. */
export function shortfallOf(config: Config, { approvers, count }: Quorum): Shortfall | undefined {
  const { users, groups, server } = config;
  const able = users.filter((user) => mayApprove(user) && isListed(user, approvers));
  // A provider may put any number of people in a group.
  const isOpen = server.oidc && (approvers?.some((name) => groupNames(config).has(name)) ?? groups.some(mayApprove));
  if (isOpen === true || able.length >= count) return undefined;

  const known = new Set([...users.map(({ name }) => name), ...groupNames(config)]);
  const unknown = approvers?.find((name) => !known.has(name));
  const found = able.length === 0 ? 'nobody' : `only ${able.map(({ name }) => name).join(', ')}`;
  const advice = 'List them under "users", with the role approver or operator.';
  return {
    message: `This gate takes ${describeQuorum(approvers, count)}, and ${found} in the config could approve it.`,
    hint:
      unknown === undefined
        ? advice
        : `No user or group is named ${JSON.stringify(unknown)}. ${didYouMean(unknown, known) ?? advice}`,
  };
}

/** Whether a gate with `not_starter` could hold one of the plan's calls, whatever arguments they come to have. */
export function excludesStarter(catalog: Catalog, { root, named, tools, settings }: CheckedPlan): boolean {
  const gates = (tool: string): boolean => catalog.facts(tool).gate?.quorums?.some((each) => each.notStarter) === true;
  const holdsOne = ({ steps }: CompiledPlan): boolean =>
    steps.some(({ action, approval, args }) => {
      if (approval?.quorum?.notStarter) return true;
      if ('inline' in action) return holdsOne(action.inline);
      if (action.kind === 'agent')
        return ['llm', ...tools.flatMap((tool) => catalog.facts(tool).saving?.as ?? [])].some(gates);
      const saving = 'tool' in action && savingIn(catalog.facts(action.tool), args);
      return saving ? gates(saving.as) : isAction(action.kind) && gates(action.kind);
    });
  const undos = [...catalog.undoTools.keys()].filter(
    (undo) => settings.rollback && tools.includes(undoneBy(undo) ?? ''),
  );
  return [...tools, ...undos].some(gates) || [root, ...Object.values(named).map(({ plan }) => plan)].some(holdsOne);
}
