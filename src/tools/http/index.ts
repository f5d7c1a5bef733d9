import type { Config } from '../../config/index.js';
import type { Tool } from '../tool.js';
import type { HttpArgs } from './request.js';

const scalars = ['string', 'number', 'boolean'];

const sharedArguments = {
  url: { type: 'string', description: 'An http or https URL.' },
  query: {
    type: 'object',
    description: 'Parameters to add to the URL. They are encoded. A list repeats its name, and null is left out.',
    additionalProperties: { type: [...scalars, 'array', 'null'], items: { type: scalars } },
  },
  headers: {
    type: 'object',
    description: 'Request headers, by name.',
    additionalProperties: { type: scalars },
  },
  ok_status: {
    type: 'array',
    description: 'Statuses besides 2xx to return instead of failing, such as [404]. A listed redirect is not followed.',
    items: { type: 'integer', minimum: 200, maximum: 599 },
  },
};

const output = {
  type: 'object',
  properties: {
    status: { type: 'integer' },
    headers: { type: 'object', description: 'By lower-case name.', additionalProperties: { type: 'string' } },
    body: { description: 'Parsed if the response is JSON, and otherwise text.' },
  },
  required: ['status', 'headers', 'body'],
  additionalProperties: false,
};

export function httpTools(config: Config): Tool<HttpArgs>[] {
  const run: Tool<HttpArgs>['run'] = async (args, ctx) =>
    (await import('./exchange.js')).exchange(args, config.http, ctx);
  return [
    {
      name: 'http.get',
      description: 'Fetch a URL, following redirects. A status other than 2xx fails unless ok_status lists it.',
      effect: 'read',
      input: { type: 'object', properties: sharedArguments, required: ['url'], additionalProperties: false },
      output,
      run,
    },
    {
      name: 'http.request',
      description:
        'Send an HTTP request that may change something. A status other than 2xx fails unless ok_status lists it. It has no undo.',
      effect: 'write',
      input: {
        type: 'object',
        properties: {
          method: { type: 'string', pattern: '^[A-Za-z]+$', description: 'Such as POST, PUT, PATCH or DELETE.' },
          ...sharedArguments,
          body: {
            description:
              'Text is sent as it is, and any other value as JSON. A dict is sent as a form if the content-type header is application/x-www-form-urlencoded.',
          },
        },
        required: ['method', 'url'],
        additionalProperties: false,
      },
      output,
      run,
    },
  ];
}
