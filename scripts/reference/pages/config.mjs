import { z } from 'zod';
import { configSchema } from '../../../dist/config/index.js';
import { fieldSections } from '../fields.mjs';
import { table } from '../markdown.mjs';

export const title = 'Config';
export const source = 'the schemas in src/config/';

const introduction = `
A project needs no config until it has tools, models or a policy of its own, or runs on a cluster. A run is checked and
carried out under the config of the worker that picks it up.

\`\`\`yaml
tools: [./tools.ts]
plans: ./plans
mcp:
  tracker: { url: 'https://tracker.example.com/mcp', headers: { Authorization: { env: TRACKER_AUTH } } }
secrets:
  API_TOKEN: { env: BILLING_TOKEN, tools: [http.*], hosts: [api.example.com] }
policy:
  deny: shell.*
  approve:
    - { tool: billing.refund, when: args.cents > 10000 }
notify:
  - { on: [request, failed], tool: chat.post, args: { text: '\${{ event.message }}' } }
\`\`\`

The config is the file that \`DPLAN_CONFIG\` names. Otherwise it is \`dplan.config.yaml\`, \`.yml\` or \`.json\`, in the
working directory or the nearest folder above it. Two in one folder are refused. Its folder is the project's root:
relative paths start there, and \`.dplan/\` is kept there. With no config, the root is the nearest folder upward that has
a \`.dplan/\`, or else the working directory.

An unknown field is refused with its line, and the command exits with 2. A duration is written like \`250ms\`, \`30s\`,
\`10m\`, \`2h\` or \`7d\`, or as a number of seconds.`;

const variables = {
  DPLAN_CONFIG: 'The config file, which must exist.',
  DPLAN_TOKEN:
    "A user's token. What a command starts, changes or decides then goes through the server, in their name. That is the one at `server.url`, or else the local stack's, or on a cluster the one at `server.listen`. The library does not read it.",
  DPLAN_IDLE_SECONDS: 'How long the local stack stays up with nothing to do. Default: 1800. With 0 it stays up.',
  DPLAN_TEMPORAL_CLI: 'The `temporal` binary for the local stack.',
  'TEMPORAL_ADDRESS TEMPORAL_NAMESPACE': 'The cluster and the namespace.',
  TEMPORAL_API_KEY: 'The API key. It turns TLS on.',
  'TEMPORAL_TLS TEMPORAL_TLS_SERVER_NAME TEMPORAL_TLS_SERVER_CA_CERT_PATH': 'TLS.',
  'TEMPORAL_TLS_CLIENT_CERT_PATH TEMPORAL_TLS_CLIENT_KEY_PATH': 'Mutual TLS. Each `_PATH` has a `_DATA` twin.',
  'TEMPORAL_GRPC_META_*': 'Headers of every request to Temporal.',
  'TEMPORAL_PROFILE TEMPORAL_CONFIG_FILE': 'A profile of the `temporal` command, and the file that holds it.',
  'HTTPS_PROXY HTTP_PROXY': 'The proxy for https and for http URLs. It must speak HTTP or HTTPS, not SOCKS.',
  NO_PROXY: 'What is reached directly: `*`, a name with all below it, an address or a range. A port may follow.',
  NODE_EXTRA_CA_CERTS: 'A private certificate authority, as for an https collector.',
  OTEL_EXPORTER_OTLP_HEADERS: 'Headers for the collector, as in `x-api-key=KEY,x-team=shop`.',
  OTEL_EXPORTER_OTLP_PROTOCOL: '`http/json` sends JSON in place of protobuf.',
  'OTEL_SERVICE_NAME OTEL_RESOURCE_ATTRIBUTES': "The service's name in traces, by default `dplan`, and its attributes.",
  'AWS_*': 'The credentials and the region of [a bucket](#storage).',
};

const variableRules = `
Temporal's variables beat the config, which beats a profile. An empty one counts as unset. A profile's address is used
only if \`TEMPORAL_PROFILE\` or \`TEMPORAL_CONFIG_FILE\` is set, so a default profile never moves a local project onto a
cluster. Its namespace is used while the config's is \`default\`. The local stack gets no keys, certificates or headers.

A proxy serves \`http.*\`, \`github.*\`, models, MCP servers over HTTP, the S3 store, sign-in through a provider and
commands with \`DPLAN_TOKEN\`, but never for loopback. The lower-case names work too, and go first.`;

/** Zod leaves out the choices and the default of a value that is transformed. */
function override({ zodSchema, jsonSchema }) {
  const { type, out, defaultValue } = zodSchema._zod.def;
  if (type === 'pipe' && out instanceof z.ZodEnum) jsonSchema.enum = out.options;
  if (type === 'default') jsonSchema.default = defaultValue;
}

const hasFields = (schema) => Boolean(schema.properties ?? schema.anyOf?.some(hasFields));

/** Null only stands for an absent field, and an entry that may stand for its list has that list's fields. */
function tidy(key, value) {
  if (key === 'type' && Array.isArray(value)) return value.filter((type) => type !== 'null');
  if (key !== 'anyOf') return value;
  const list = value.find(({ items }) => items && hasFields(items));
  return list ? [list] : value.filter(({ type }) => type !== 'null');
}

export function sections() {
  const schema = JSON.parse(JSON.stringify(z.toJSONSchema(configSchema, { io: 'input', override })), tidy);
  const rows = Object.entries(variables).map(([names, meaning]) => [`\`${names.replaceAll(' ', '`, `')}\``, meaning]);
  return [
    introduction,
    [
      ...Object.keys(schema.properties).map((name) => `[\`${name}\`](#${name})`),
      '[variables](#environment-variables)',
    ].join(' · '),
    ...fieldSections(schema, '##'),
    '## Environment variables',
    table(['Variable', 'Meaning'], rows),
    variableRules,
  ];
}
