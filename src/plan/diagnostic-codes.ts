/** What each code of a diagnostic means. The reference is generated from this. */
import type { Diagnostic, DiagnosticCode } from '../protocol.js';

interface KindOfRepair {
  fault: string;
  becomes: string;
}

interface Meaning {
  severity: Diagnostic['severity'];
  cause: string;
  /** What `validate --fix` can do about it. */
  repairs: KindOfRepair[];
}

const nearName = {
  fault:
    'A name that is a letter off, or two for a long one, and near no other: `git.comit`, `aproval:`, `steps.frist`',
  becomes: 'That name',
};
const synonym = { fault: '`if:` or `condition:`; `with:`', becomes: '`when:`; `args:`' };
const braces = { fault: '`{{ inputs.name }}`, `${inputs.name}`', becomes: '`${{ inputs.name }}`' };
const bareNumber = {
  fault: 'A number where only text fits; `01234`, or `3.10` as a `version`, where anything does',
  becomes: 'The same in quotes',
};
const length = { fault: '`.length` of a value that is known to be a list or text', becomes: '`len(…)`' };

const error = (cause: string, ...repairs: KindOfRepair[]): Meaning => ({ severity: 'error', cause, repairs });
const warning = (cause: string, ...repairs: KindOfRepair[]): Meaning => ({ severity: 'warning', cause, repairs });

export const diagnosticCodes: Readonly<Record<DiagnosticCode, Meaning>> = {
  syntax: error('The file is missing, or [cannot be read](plan.md#files).'),
  schema: error(
    'A field is unknown, missing or of the wrong type, or does not go with another.',
    nearName,
    synonym,
    bareNumber,
  ),
  duplicate_id: error('Two steps of one plan share an id.'),
  unknown_step: error('A need or an expression names no step.', nearName),
  cycle: error('Steps wait for each other, or a sub-plan includes itself.'),
  expression: error('An expression is malformed, or reads a name that its field lacks.', nearName, braces),
  unknown_input: error('An input is read or given, but not declared.', nearName),
  missing_input: error('A required input is not given.'),
  invalid_input: error(
    "An input's value or default [does not fit](plan.md#inputs) its declaration, or is text like `false` in a condition. A default of the second kind is only a warning until a run would use it.",
    nearName,
    bareNumber,
  ),
  unknown_tool: error('No tool has this name, or matches this pattern.', nearName),
  unknown_plan: error('No named plan has this name.', nearName),
  unknown_model: error('The config has no model of this name. A step that names none uses `default`.', nearName),
  unknown_secret: error('The config has no secret of this name.'),
  invalid_args: error(
    "The arguments break the tool's schema. Values with expressions are checked when the step runs.",
    nearName,
    bareNumber,
  ),
  unknown_output: error("An expression reads a key that the value's schema rules out.", nearName, length),
  type_mismatch: error(
    "A value is passed whole to an argument, a sub-plan's input or `for_each` that can never take its type.",
  ),
  unsafe_template: error('An argument that the tool marks `literal` holds an expression.'),
  denied: error(
    "The policy forbids the tool, a secret is not listed for the step's tool, or the sender may not start or change the run in this way.",
  ),
  limit: error('The plan passes one of [its limits](plan.md#limits).'),
  changed_step: error(
    'A revision or a resume changes a step that has completed, or has a call in flight or in doubt. On a completed step, and in its inline sub-plan, `retry`, `timeout`, `description`, `estimate`, `metadata` and `rerun` may change.',
  ),
  nested_lock: error('A [`lock`](plan.md#lock) stands inside another.'),
  resume: error(
    'The run cannot be resumed as asked: it is still open, say, or a kept step has read an input that would change.',
  ),

  unordered_writes: warning('Two `write` steps may run at once, and the plan has no `order`. It names one pair.'),
  no_approver: warning("Nobody in the config could meet a gate's `approvers` and `count`."),
  unreachable_handler: warning(
    'A step under `run_if: all` reads the `error` of one that is not `optional`, and would not run after that failure.',
  ),
  unused_field: warning('A field does nothing beside this [action](plan.md#actions).'),
  saved_state: warning(
    'An [imported plan](../guides/importing.md) marks a step as completed. It will run all the same.',
  ),
  looks_declared: warning('In the mapping form of `inputs`, a default looks like a declaration.'),
  changed_number: warning('YAML has [changed an unquoted number](plan.md#numbers), such as `3.10`.', bareNumber),
  wrong_braces: warning(
    '`${steps.a.output}` or `{{ inputs.name }}` is plain text, and would be sent as it stands.',
    braces,
  ),
  untrusted_flow: warning(
    'A model that has read outside text may aim a call, and neither [the guard](../concepts/guard.md) nor a gate holds it.',
  ),
};
