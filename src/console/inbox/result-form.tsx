import type { ReactNode } from 'react';
import { isJsonObject, type JsonObject } from '../../protocol.js';
import { useSchemaForm } from '../forms/schema-form.js';
import { Form } from '../parts/fields.js';
import { useReason } from '../parts/reason.js';
import type { FormProps } from './form-props.js';
import { WithTool } from './with-tool.js';

function TaskForm({ draftKey, buttons, onSend, schema }: FormProps & { schema: JsonObject }): ReactNode {
  const form = useSchemaForm({ draftKey: `${draftKey} result`, label: 'Result', schema, isProse: true });
  return (
    <Form onSubmit={() => form.check() && onSend({ output: form.value })}>
      {form.fields}
      {buttons}
    </Form>
  );
}

function ByHandForm({ entry, draftKey, buttons, onSend, schema }: FormProps & { schema: JsonObject }): ReactNode {
  const form = useSchemaForm({ draftKey: `${draftKey} result`, label: 'Output', schema, mayBeEmpty: true });
  const reason = useReason(`${draftKey} reason`, { hint: 'What you checked.' });
  const ifEmpty =
    entry.context?.output == null ? 'it has none, and a later step that reads it may fail' : 'it keeps the one above';
  return (
    <Form onSubmit={() => form.check() && onSend({ output: form.value, reason: reason.value })}>
      <p>Give the step its output. If you leave that empty, {ifEmpty}.</p>
      {form.fields}
      {reason.field}
      {buttons}
    </Form>
  );
}

export default function ResultForm(props: FormProps): ReactNode {
  const { kind, tool, action } = props.entry;
  const expect = isJsonObject(action?.expect) ? action.expect : undefined;
  if (kind !== 'escalation') return <TaskForm {...props} schema={expect ?? {}} />;
  // The tool's schema gives the fields their types. With neither, the output is any JSON.
  return (
    <WithTool name={tool}>
      {(found) => (
        <ByHandForm
          {...props}
          schema={found?.output ? { ...found.output, allOf: [expect ?? {}] } : (expect ?? { allOf: [{}] })}
        />
      )}
    </WithTool>
  );
}
