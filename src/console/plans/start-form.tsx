import type { ReactNode } from 'react';
import type { PlanInput } from '../../protocol/explained.js';
import { pagePath } from '../../protocol/pages.js';
import { type Json, type JsonObject, own, type Spelling } from '../../protocol.js';
import { go } from '../address.js';
import { useAction } from '../api/action.js';
import { useSchemaForm } from '../forms/schema-form.js';
import { Button } from '../parts/button.js';
import { Dialog } from '../parts/dialog.js';
import { Form } from '../parts/fields.js';
import { Refusal } from '../parts/notices.js';
import { useMay, useVisit } from '../visit.js';
import { DryRunHint, DryRunResult, useDryRun } from './dry-run.js';
import { startRun } from './start-run.js';

interface Props {
  draftKey: string;
  planId: string;
  inputs: PlanInput[];
  /** In place of the defaults. */
  given?: JsonObject;
  source: { plan: Json; spelling?: Spelling };
  /** The plan on the page is not yet the one that would start. */
  isStale?: boolean;
}

/** A field that is cleared is left out, and so gets its default, unless it is text or a list. */
function withDefaultInWords(given: PlanInput['schema']): JsonObject {
  // It came as JSON, which has no undefined.
  const schema = given as JsonObject;
  const { default: fallback, description } = schema;
  if (typeof fallback !== 'number' && typeof fallback !== 'boolean') return schema;
  const words = `${typeof fallback === 'number' ? 'Left empty' : 'If not set'}, it is ${fallback}.`;
  return {
    ...schema,
    description: typeof description === 'string' ? `${description.replace(/\.$/, '')}. ${words}` : words,
  };
}

function Fields({ draftKey, planId, inputs, given = {}, source, isStale = false }: Props): ReactNode {
  const initial = inputs.flatMap(({ name, schema }) => {
    const value = Object.hasOwn(given, name) ? own(given, name) : schema.default;
    const isUnset = value === undefined || (value === null && schema.default === null);
    return isUnset ? [] : [[name, value] as const];
  });
  const form = useSchemaForm({
    draftKey,
    label: 'Inputs',
    schema: {
      type: 'object',
      required: inputs.filter(({ required }) => required).map(({ name }) => name),
      properties: Object.fromEntries(inputs.map(({ name, schema }) => [name, withDefaultInWords(schema)])),
    },
    initial: Object.fromEntries(initial),
  });
  const start = useAction(
    (body: object, token) => startRun(body, planId, token),
    (id) => {
      form.forget();
      go(pagePath(id));
    },
  );
  const dryRun = useDryRun();
  const body = { ...source, inputs: form.value };
  return (
    <>
      <Form onSubmit={() => form.check() && start.send(body)}>
        {inputs.length > 0 && form.fields}
        <Refusal error={start.error} />
        <div className="row">
          <Button type="submit" tone="main" busy={start.isPending || isStale}>
            Start
          </Button>
          {dryRun.isOffered && (
            <Button busy={dryRun.isPending || isStale} onClick={() => form.check() && dryRun.send(body)}>
              Dry run
            </Button>
          )}
        </div>
        {dryRun.isOffered && <DryRunHint />}
      </Form>
      {dryRun.isShown && (
        <Dialog title={`Dry run of ${planId}`} onClose={dryRun.close}>
          <DryRunResult dryRun={dryRun} />
          <div>
            <Button onClick={dryRun.close}>{dryRun.isPending ? 'Stop' : 'Back to the plan'}</Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function StartForm(props: Props): ReactNode {
  const { role } = useVisit().me;
  if (!useMay()('start')) return <p className="quiet">Your role, {role}, cannot start a run.</p>;
  // A plan with other inputs needs other fields.
  const draftKey = `${props.draftKey} ${JSON.stringify(props.inputs.map(({ schema: { description, ...schema }, ...input }) => [input, schema]))}`;
  return <Fields key={draftKey} {...props} draftKey={draftKey} />;
}
