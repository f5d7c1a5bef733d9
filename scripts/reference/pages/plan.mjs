import { z } from 'zod';
import { limits, mebibytes } from '../../../dist/limits.js';
import { kindNames, kinds } from '../../../dist/plan/kinds/index.js';
import { aliases } from '../../../dist/plan/rewrite.js';
import { planSchema, stepSchema } from '../../../dist/plan/schema.js';
import { fieldSections } from '../fields.mjs';
import { bullets, code, table } from '../markdown.mjs';

export const title = 'Plan reference';
export const source = 'the schemas in src/plan';

const codes = (names) => names.map(code).join(', ');
const links = (names) => names.map((name) => `[${code(name)}](#${name})`).join(', ');
const count = (number) => number.toLocaleString('en-US');

/** The schema fills in no default, so its descriptions state them. Only a duration is any text or any number. */
function forReaders(_key, schema) {
  if (typeof schema?.description !== 'string') return schema;
  const types = schema.anyOf?.map(({ type }) => type) ?? schema.type;
  const [, meaning, byDefault] = /^(.*) Default: (\d\w*|reject|stop)\.$/.exec(schema.description) ?? [];
  return {
    ...schema,
    // "List of text or mapping" would read as a list of either.
    ...(schema.anyOf && { anyOf: schema.anyOf.toSorted((a, b) => (a.type === 'array') - (b.type === 'array')) }),
    ...(String(types) === 'string,number' && { title: '[duration](#durations)' }),
    ...(byDefault && { description: meaning, default: byDefault }),
  };
}

const shapeOf = (schema) => JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io: 'input' })), forReaders);

/** What is described in one place is only named in the others. */
function shapes() {
  const [plan, step] = [planSchema, stepSchema].map(shapeOf);
  plan.properties.steps.title = 'list of steps';
  plan.properties.judge.properties.rules.title = "list of rules, as a step's";
  step.properties.needs.title = 'id or list of ids';
  step.properties.plan.title = 'name or sub-plan';
  for (const name of Object.keys(step.properties.llm.properties)) delete step.properties.agent.properties[name];
  return { plan, step };
}

const section = ({ properties, required }, name) =>
  fieldSections({ properties: { [name]: properties[name] }, required }, '###');

function actionSection(step, name) {
  const [heading, meaning, ...rest] = section(step, name);
  const { refuses, ignores } = kinds[name];
  const ignored = Object.keys(ignores);
  const notes = [
    ...(refuses.length > 0 ? [`Refuses ${codes(refuses)}.`] : []),
    ...(ignored.length > 0 ? [`Ignores ${codes(ignored)}, with a warning.`] : []),
  ];
  return [heading, meaning.replace(/^Action: (.)/, (_, first) => first.toUpperCase()), ...rest, notes.join(' ')];
}

function sharedSection({ plan, step }, name) {
  const [heading, ofPlan, ...planRules] = section(plan, name);
  const [, ofStep, ...stepRules] = section(step, name);
  if (ofPlan === ofStep) return [heading, ofPlan];
  return [heading, `**On a plan:** ${ofPlan}`, ...planRules, `**On a step:** ${ofStep}`, ...stepRules];
}

const values = [
  '## Values',
  '### Durations',
  'A number of seconds, or amounts with the units `ms`, `s`, `m`, `h` and `d`: `90`, `1.5s`, `1h30m`. The longest is 100 years.',
  '### Numbers',
  'YAML reads an unquoted `3.10` as 3.1, `01234` as 1234, `+15550100` without its sign and `1234e56` as a power of ten. Quotes settle it anywhere. Without them, in a plan or an inputs file, the place decides:',
  bullets([
    'Where only text fits, such as a `path`, an input of `type: string` or a text field of the config, it is the text as written. A number that reading does not change, such as `42`, is refused there.',
    'Where only a number or a duration fits, it is the number.',
    'Where either fits, it is the number, with the warning `changed_number`. So `id: 01` is the step `1`. That holds for every place in an imported plan.',
  ]),
  'In JSON, a number is a number. But one holds every integer only up to 2^53, which has 16 digits:',
  bullets([
    "A longer integer, such as the id `1234567890123456789`, becomes text with the same digits. That holds for files, flags, `from_json`, HTTP and GitHub replies, MCP in both directions, a model's JSON, and what a Temporal client in another language sends.",
    'Such text is refused where a number is demanded, and is sent in quotes in a JSON body. To send it bare, write the body as text, with a `content-type` header.',
    'In a file or a Temporal message, a long integer that a number prints back digit for digit, such as `10000000000000000`, stays a number. A fraction is rounded to about 17 digits.',
  ]),
  '### Schemas',
  'A JSON Schema may use draft 7, 2019-09 or 2020-12. `format` and unknown keywords are not checked.',
  '### Values from a program',
  'The [client](library.md) sends JSON. A `Date` becomes its ISO text, and a zod 4 schema becomes a JSON Schema. What JSON would lose, such as `NaN`, a `Map` or an invalid `Date`, is refused with its place.',
  'A plan from `loadPlan` brings the spelling of its numbers along. A Temporal client may send the same as a second argument of `runPlan`: `{"plan": [{"path": ["steps", 0, "args", "version"], "written": "3.10"}], "texts": ["replicas"]}`. There, `inputs` is a list like `plan`, and `texts` names the inputs to read as `--input` does.',
];

const files = [
  '## Files',
  'Plans, inputs files and the config share one reader, and `-` is standard input. The extension chooses the syntax. Without a known one, text that opens like JSON is JSON, and the rest is YAML.',
  bullets([
    '**Accepted:** UTF-8 and UTF-16, with or without a BOM, and any line ending; JSON with comments and trailing commas; YAML 1.2 with anchors and `<<` merges; one fenced block with prose around it; plans of [other formats](../guides/importing.md).',
    '**Refused:** other encodings; JSON, a quoted string or a bracket that is cut short; YAML tags; several documents; a key given twice; a number that JSON cannot hold, such as `.inf`; a no-break space where the syntax needs a plain one.',
    'A YAML file that is cut between two lines still parses, so that cut cannot be detected.',
  ]),
  '### Modules',
  "A command that takes a plan's file also takes a `.ts`, `.mts`, `.js` or `.mjs` module whose default export is a plan. It is loaded with no build and no check of its types, and what it prints goes to standard error.",
  'The plan must be JSON. An `undefined` field is dropped, and a zod schema becomes a JSON Schema. A function, a `Date` or any other instance of a class is refused. A diagnostic names the path, such as `steps[1].args.cents`.',
  '### Spellings',
  bullets([
    [...aliases].map(([alias, name]) => `${code(alias)} for ${code(name)}`).join(', ') + '.',
    'A single name where a list of names goes, and a number as an id.',
    "Any letter case in `order`, `run_if`, `on_failure`, `on_timeout`, `effect`, `planner`, `language`, a message's `role` and a rule's `action`.",
    'An `args`, `needs`, `description`, `goal`, `inputs`, `lock`, `labels` or `metadata` with no value counts as absent.',
  ]),
  '### Limits',
  table(
    ['What', 'At most'],
    [
      ['A plan', `${mebibytes(limits.planBytes)}, nested ${limits.nestingDepth} deep`],
      ['Steps in a file', count(limits.stepsInFile)],
      ['Levels of sub-plans', count(limits.subPlanDepth)],
      ['Fields of one plan or step', count(limits.fieldsInPlanOrStep)],
      ['Characters in an expression', count(limits.expressionCharacters)],
      ['Values in a JSON file', count(limits.valuesInFile)],
      ['A YAML file', 'About 300,000 lines of `key: value`, or 10 MB of double-quoted text'],
      ['Values that YAML aliases copy', count(limits.yamlAliasValues)],
    ],
  ),
];

export function sections() {
  const { plan, step } = shapes();
  const [ofPlan, ofStep] = [plan, step].map(({ properties }) => Object.keys(properties));
  const shared = ofPlan.filter((name) => ofStep.includes(name));
  const others = (names) => names.filter((name) => !shared.includes(name) && !kindNames.includes(name));
  return [
    'Every field of a plan. Any other is refused. To learn the format, start with [Writing plans](../guides/plans.md).',
    bullets([
      `**A plan:** ${links(others(ofPlan))}`,
      `**Actions:** ${links(kindNames)}`,
      `**A step:** ${links(others(ofStep))}`,
      `**Both:** ${links(shared)}`,
      '[Values](#values), [files](#files), [limits](#limits) and [expressions](../concepts/expressions.md)',
    ]),
    '## Fields of a plan',
    ...others(ofPlan).flatMap((name) => section(plan, name)),
    '## Actions',
    'Each step has exactly one. What a `plan` step refuses belongs on the steps inside it.',
    ...kindNames.flatMap((name) => actionSection(step, name)),
    '## Fields of a step',
    ...others(ofStep).flatMap((name) => section(step, name)),
    '## Fields of both',
    ...shared.flatMap((name) => sharedSection({ plan, step }, name)),
    ...values,
    ...files,
  ];
}
