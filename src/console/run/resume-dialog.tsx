import type { ReactNode } from 'react';
import { useParameters, withQuery } from '../address.js';
import { useAction } from '../api/action.js';
import { post } from '../api/http.js';
import { runRoute } from '../api/reading.js';
import { Button } from '../parts/button.js';
import { Dialog } from '../parts/dialog.js';
import { Form } from '../parts/fields.js';
import { Link } from '../parts/link.js';
import { Loaded, Refusal } from '../parts/notices.js';
import { useReason } from '../parts/reason.js';
import type { DialogProps } from './run-dialogs.js';
import { Preview, Refused, useTrial } from './trial.js';

export function ResumeDialog({ run: { run_id, finished_at }, onClose }: DialogProps): ReactNode {
  const from = useParameters().get('from') ?? undefined;
  const resumption = useTrial(run_id, 'resumption', { from });
  const reason = useReason(`resume ${run_id}`);
  // An equal resume that was sent since this ending is followed, and not repeated.
  const resume = useAction(
    () => post(runRoute(run_id, 'resume'), { from, reason: reason.value, asked_at: finished_at }),
    () => {
      reason.forget();
      onClose();
    },
  );
  return (
    <Dialog title={from === undefined ? 'Resume this run?' : `Resume from ${from}?`} onClose={onClose}>
      <Loaded reading={resumption}>
        {(found) =>
          found.refusal ? (
            <Refused trial={found} />
          ) : (
            <Form onSubmit={() => resume.send()}>
              <Preview trial={found} />
              {reason.field}
              <Refusal error={resume.error} />
              <div className="row">
                <Button type="submit" tone="main" busy={resume.isPending}>
                  Resume
                </Button>
                <Link className="button" to={withQuery('/draft', { run: run_id, from })}>
                  Correct the plan first
                </Link>
                <Button onClick={onClose}>Cancel</Button>
              </div>
            </Form>
          )
        }
      </Loaded>
    </Dialog>
  );
}
