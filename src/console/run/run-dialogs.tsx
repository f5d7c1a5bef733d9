import { type ReactNode, useState } from 'react';
import type { Summary } from '../../protocol/overview.js';
import { readJson } from '../../protocol/typed-json.js';
import type { Json, Receipt } from '../../protocol.js';
import { useAction } from '../api/action.js';
import { post } from '../api/http.js';
import { runRoute } from '../api/reading.js';
import { useDraft } from '../draft.js';
import { Button } from '../parts/button.js';
import { Dialog } from '../parts/dialog.js';
import { Form, TextField } from '../parts/fields.js';
import { Notice, Refusal } from '../parts/notices.js';
import { useReason } from '../parts/reason.js';

export interface DialogProps {
  run: Summary;
  onClose: () => void;
}

export function AbortDialog({ run: { run_id }, onClose }: DialogProps): ReactNode {
  const reason = useReason(`abort ${run_id}`);
  const abort = useAction(
    (_: void, token) => post(runRoute(run_id, 'abort'), { reason: reason.value, token }),
    () => {
      reason.forget();
      onClose();
    },
  );
  return (
    <Dialog title="Abort this run?" onClose={onClose}>
      <p>
        Its requests close, and calls in flight are told to stop. If its plan asks for a rollback, that follows. You can
        resume it later.
      </p>
      <Form onSubmit={() => abort.send()}>
        {reason.field}
        <Refusal error={abort.error} />
        <div className="row">
          <Button type="submit" tone="danger" busy={abort.isPending}>
            Abort the run
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function SendDialog({ run: { run_id, requests }, onClose }: DialogProps): ReactNode {
  const awaited = requests.find(({ kind }) => kind === 'event')?.context?.event;
  const [draft, setDraft] = useDraft<{ event: string; data: string }>(`event ${run_id}`);
  const [isChecked, setChecked] = useState(false);
  const typed = draft ?? { event: typeof awaited === 'string' ? awaited : '', data: '' };
  const event = typed.event.trim();
  const data = typed.data.trim() === '' ? undefined : readJson(typed.data);
  const send = useAction(
    (body: { event: string; data?: Json }, token) => post<Receipt>(runRoute(run_id, 'send'), { ...body, token }),
    ({ kept }) => {
      setDraft(null);
      setChecked(false);
      if (!kept) onClose();
    },
  );
  function submit(): void {
    setChecked(true);
    if (event !== '' && !(data instanceof Error)) send.send({ event, data });
  }
  return (
    <Dialog title="Send an event" onClose={onClose}>
      <Form onSubmit={submit}>
        <TextField
          label="Event"
          hint="The name that a step waits for."
          fault={isChecked && event === '' ? 'Fill this in.' : undefined}
          value={typed.event}
          onChange={(text) => setDraft({ ...typed, event: text })}
        />
        <TextField
          label="Data"
          type="code"
          isOptional
          hint={'JSON, like {"healthy": true}. It becomes the step’s output.'}
          fault={isChecked && data instanceof Error ? `This is not JSON: ${data.message}` : undefined}
          value={typed.data}
          onChange={(text) => setDraft({ ...typed, data: text })}
        />
        <Refusal error={send.error} />
        {send.result?.kept && (
          <Notice role="status">It is sent. No step waits for it yet, so the run keeps it until one does.</Notice>
        )}
        <div className="row">
          <Button type="submit" tone="main" busy={send.isPending}>
            Send
          </Button>
          <Button onClick={onClose}>{send.result ? 'Done' : 'Cancel'}</Button>
        </div>
      </Form>
    </Dialog>
  );
}
