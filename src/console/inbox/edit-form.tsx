/** Changes to a call, which are shown beside what they replace before they can be approved. */
import { type ReactNode, useState } from 'react';
import { isJsonObject, type JsonObject, own } from '../../protocol.js';
import { useSchemaForm } from '../forms/schema-form.js';
import { Form } from '../parts/fields.js';
import { Notice } from '../parts/notices.js';
import { useReason } from '../parts/reason.js';
import { Changes, changesBetween } from './changes.js';
import type { FormProps } from './form-props.js';
import { WithTool } from './with-tool.js';

/** The tool's schema for the arguments that the call has. A decision can add one, in JSON, and cannot take one away. */
function schemaFor(args: JsonObject, { properties }: JsonObject): JsonObject {
  const known = isJsonObject(properties) ? properties : {};
  const names = Object.keys(args);
  return {
    type: 'object',
    required: names,
    properties: Object.fromEntries(names.map((name) => [name, own(known, name) ?? {}])),
  };
}

const promptSchema = {
  type: 'object',
  required: ['prompt'],
  properties: { prompt: { type: 'string' } },
  additionalProperties: false,
};

function Editor({ entry, draftKey, buttons, onSend, input }: FormProps & { input: JsonObject }): ReactNode {
  const prompt = entry.action?.prompt;
  const initial = prompt === undefined ? (entry.args ?? {}) : { prompt };
  const schema = prompt === undefined ? schemaFor(initial, input) : promptSchema;
  const form = useSchemaForm({ draftKey: `${draftKey} args`, label: 'Arguments', schema, initial });
  const reason = useReason(`${draftKey} reason`);
  const [isTried, setTried] = useState(false);
  const edited = form.isValid && isJsonObject(form.value) ? form.value : initial;
  const changes = changesBetween(initial, edited);

  function submit(): void {
    setTried(true);
    if (!form.check() || changes.length === 0) return;
    const changed = Object.entries(edited).filter(
      ([key, value]) => changesBetween(own(initial, key), value).length > 0,
    );
    const edit =
      prompt !== undefined && typeof edited.prompt === 'string'
        ? { prompt: edited.prompt }
        : { args: Object.fromEntries(changed) };
    onSend({ ...edit, reason: reason.value });
  }

  return (
    <Form onSubmit={submit}>
      {form.fields}
      <Changes title="Your changes" changes={changes} />
      {isTried && form.isValid && changes.length === 0 && (
        <Notice role="alert">Nothing is changed. Change a value, or cancel and approve it as it is.</Notice>
      )}
      {reason.field}
      {buttons}
    </Form>
  );
}

export default function EditForm(props: FormProps): ReactNode {
  return <WithTool name={props.entry.tool}>{(tool) => <Editor {...props} input={tool?.input ?? {}} />}</WithTool>;
}
