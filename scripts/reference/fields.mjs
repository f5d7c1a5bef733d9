// Turns a JSON Schema into sections of a page. A field's `description` says what it is, and its `details` give rules.
import { code, table } from './markdown.mjs';

const optionsOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(optionsOf) ?? [schema];
const isMap = ({ additionalProperties: values }) => Object.keys(values || {}).length > 0;

/** A `title` names a shape that is described elsewhere, or needs no description, such as a step or a duration. */
export function typeOf(schema) {
  if (schema.title) return schema.title;
  if (schema.anyOf ?? schema.oneOf) return [...new Set((schema.anyOf ?? schema.oneOf).map(typeOf))].join(' or ');
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => code(String(value))).join(', ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items ?? {})}`;
  if (schema.type === 'object') return schema.properties || !isMap(schema) ? 'object' : 'mapping';
  return [schema.type ?? 'any'].flat().join(' or ').replace('string', 'text');
}

/** The fields inside a value, at any depth, each under a path such as `notify[].on` or `models.NAME.price`. */
function fieldsIn(schema, prefix) {
  if (schema.title) return [];
  if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).flatMap((each) => fieldsIn(each, prefix));
  if (schema.items) return fieldsIn(schema.items, `${prefix}[]`);
  if (!schema.properties) return isMap(schema) ? fieldsIn(schema.additionalProperties, `${prefix}.NAME`) : [];
  return ownFields(schema, `${prefix}.`).flatMap((field) => [field, ...fieldsIn(field.schema, field.path)]);
}

function ownFields({ properties, required = [] }, prefix = '') {
  return Object.entries(properties).map(([name, schema]) => ({
    path: prefix + name,
    schema,
    isRequired: required.includes(name),
  }));
}

const said = (schema, key) => schema[key] ?? optionsOf(schema).find((option) => option[key])?.[key];

function meaningOf({ path, schema }) {
  const description = said(schema, 'description');
  if (!description) throw new Error(`The field "${path}" has no description.`);
  return description;
}

function defaultOf({ schema, isRequired }) {
  if (isRequired) return 'required';
  const given = JSON.stringify(schema.default ?? null);
  return ['null', '{}', '[]'].includes(given) ? '' : code(given.replace(/^"(.*)"$/, '$1'));
}

/** Alternatives may share a field, which is listed once. */
const distinct = (fields) => fields.filter(({ path }, at) => fields.findIndex((other) => other.path === path) === at);

function fieldTable(fields) {
  const rows = fields.map((field) => [code(field.path), typeOf(field.schema), defaultOf(field), meaningOf(field)]);
  const notes = fields.flatMap(({ path, schema }) => {
    const details = said(schema, 'details');
    return details ? `**${code(path)}.** ${details}` : [];
  });
  return [table(['Field', 'Type', 'Default', 'Meaning'], rows), ...notes];
}

/** One section for each field of an object, under headings such as `###`. */
export function fieldSections(object, heading) {
  return ownFields(object).flatMap((field) => {
    const inner = distinct(fieldsIn(field.schema, field.path));
    const byDefault = defaultOf(field);
    const facts = [typeOf(field.schema), byDefault === 'required' ? byDefault : byDefault && `default ${byDefault}`];
    return [
      `${heading} ${code(field.path)}`,
      `${meaningOf(field)} _(${facts.filter(Boolean).join('; ')})_`,
      ...[said(field.schema, 'details') ?? []].flat(),
      ...(inner.length > 0 ? fieldTable(inner) : []),
    ];
  });
}
