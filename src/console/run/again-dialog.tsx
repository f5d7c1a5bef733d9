import type { ReactNode } from 'react';
import { pagePath } from '../../protocol/pages.js';
import type { Json, JsonObject } from '../../protocol.js';
import { go, withQuery } from '../address.js';
import { useAction } from '../api/action.js';
import { useRunReading } from '../api/reading.js';
import { Button } from '../parts/button.js';
import { Dialog } from '../parts/dialog.js';
import { Link } from '../parts/link.js';
import { Diagnostics, Loaded, Notice, Refusal } from '../parts/notices.js';
import { Name } from '../parts/text.js';
import { Value } from '../parts/value.js';
import { Consequences } from '../plans/consequences.js';
import { DryRunHint, DryRunResult, useDryRun } from '../plans/dry-run.js';
import { useExplained } from '../plans/explained.js';
import { planAgain } from '../plans/plan-again.js';
import { startRun } from '../plans/start-run.js';
import type { DialogProps } from './run-dialogs.js';

function Again({ run, onClose, plan, inputs }: DialogProps & { plan: Json; inputs: JsonObject | null }): ReactNode {
  const { run_id, plan_id, labels, revision } = run;
  const explained = useExplained({ plan });
  const again = useAction(
    (_: void, token) => startRun({ plan, inputs: inputs ?? undefined, labels }, plan_id, token),
    (id) => go(pagePath(id)),
  );
  const dryRun = useDryRun();
  return (
    <Loaded reading={explained}>
      {({ explanation, diagnostics }) => (
        <>
          {revision > 1 && (
            <Notice tone="warn">
              The plan was revised, and starts as it is now. The old run also kept the approvals of earlier revisions.
              The new one asks only where this says.
            </Notice>
          )}
          {explanation ? <Consequences explanation={explanation} /> : <Diagnostics diagnostics={diagnostics} />}
          {!inputs && (
            <Notice tone="warn">
              This run is from a release that kept no inputs, so the new one gets the defaults.
            </Notice>
          )}
          {inputs && Object.keys(inputs).length > 0 && <Value label="With the same inputs" value={inputs} scrolls />}
          {dryRun.isShown && <DryRunResult dryRun={dryRun} />}
          <Refusal error={again.error} />
          <div className="row">
            {explanation && (
              <Button tone="main" busy={again.isPending} onClick={() => again.send()}>
                Start a new run
              </Button>
            )}
            {explanation && dryRun.isOffered && (
              <Button busy={dryRun.isPending} onClick={() => dryRun.send({ plan, inputs: inputs ?? undefined })}>
                Dry run
              </Button>
            )}
            <Link className="button" to={withQuery('/draft', { like: run_id })}>
              Change it first
            </Link>
            <Button onClick={onClose}>Cancel</Button>
          </div>
          {explanation && dryRun.isOffered && <DryRunHint />}
        </>
      )}
    </Loaded>
  );
}

export function AgainDialog({ run, onClose }: DialogProps): ReactNode {
  const plan = useRunReading<Json>(run.run_id, 'plan', { pace: 'settled' });
  const inputs = useRunReading<JsonObject | null>(run.run_id, 'fields/inputs', { pace: 'settled' });
  return (
    <Dialog title="Run it again?" onClose={onClose}>
      <p>
        This starts a new run of <Name>{run.plan_id}</Name>. Every step runs afresh, and makes its changes again.
      </p>
      <Loaded reading={plan}>
        {(plan) => (
          <Loaded reading={inputs}>
            {(inputs) => <Again {...{ run, onClose, inputs }} plan={planAgain(plan, run)} />}
          </Loaded>
        )}
      </Loaded>
    </Dialog>
  );
}
