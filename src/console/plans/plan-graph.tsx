import {
  Bot,
  Clock,
  Code,
  Hand,
  type LucideIcon,
  MessageSquareMore,
  Radio,
  Sparkles,
  Workflow,
  Wrench,
} from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import type { ExplainedStep, Explanation } from '../../plan/explain/index.js';
import { count } from '../../protocol/amounts.js';
import type { StepKind } from '../../protocol.js';
import { bounds } from '../bounds.js';
import type { GraphStep } from '../graph/step-node.js';
import { Loading } from '../parts/notices.js';
import { holdersOf, useFolding } from '../run/folding.js';

const Graph = lazy(() => import('../graph/graph.js'));

const icons: Record<StepKind, LucideIcon> = {
  tool: Wrench,
  llm: Sparkles,
  agent: Bot,
  code: Code,
  plan: Workflow,
  task: MessageSquareMore,
  wait: Clock,
  receive: Radio,
};

function parentOf({ id }: ExplainedStep): string | null {
  return id.includes('/') ? id.slice(0, id.lastIndexOf('/')) : null;
}

/** An agent may never make the call that such a gate holds. */
function isChosen({ kind }: ExplainedStep, { tool, via }: Explanation['gates'][number]): boolean {
  return kind === 'agent' && (tool !== 'llm' || via !== undefined);
}

function graphSteps({ steps, writes, gates, order }: Explanation, open: string[]): GraphStep[] {
  const writers = new Set(writes.map(({ step_id }) => step_id));
  const gated = Map.groupBy(
    gates.filter(({ undo }) => !undo),
    ({ step_id }) => step_id,
  );
  const children = Map.groupBy(steps, parentOf);
  const top = children.get(null) ?? [];
  const listedBefore = new Map(order === 'listed' ? top.map((step, at) => [step, top[at - 1]]) : []);
  const shown = steps.filter(({ id }) =>
    holdersOf(id).every((holder) => open.includes(holder) || !children.has(holder)),
  );
  return shown.map((step) => {
    const { id, kind, action, needs, times, when } = step;
    const asks = gated.get(id)?.some((gate) => gate.when === null && !isChosen(step, gate));
    const Icon = asks === undefined ? icons[kind] : Hand;
    const before = listedBefore.get(step);
    const notes = [
      asks !== undefined && (asks ? 'Asks first' : 'May ask'),
      writers.has(id) && 'Writes',
      times === null ? 'Loop' : times > 1 && `${count(times)} times`,
      children.has(id) && `${count(children.get(id)?.length ?? 0)} inside`,
      when !== null && 'Conditional',
    ];
    return {
      id,
      parent: parentOf(step),
      action,
      needs: before ? [...new Set([...needs, before.id])] : needs,
      note: notes.filter(Boolean).join(' · '),
      icon: <Icon className={`toned ${asks === undefined ? 'calm' : 'warn'}`} />,
      tone: asks === undefined ? 'plain' : 'warn',
      isOpen: children.has(id) ? open.includes(id) : undefined,
    };
  });
}

export function PlanGraph({ explanation }: { explanation: Explanation }): ReactNode {
  const { open, fold } = useFolding();
  const steps = graphSteps(explanation, open);
  return (
    <Suspense fallback={<Loading />}>
      {steps.length > bounds.nodesInGraph && (
        <p className="paging small">
          These are the first {bounds.nodesInGraph} of {count(steps.length)} steps.
        </p>
      )}
      <Graph steps={steps.slice(0, bounds.nodesInGraph)} focus={open.at(-1)} onFold={fold} />
    </Suspense>
  );
}
