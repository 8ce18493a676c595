import { NormalizedSchema } from '@smithy/core/schema';
import { ServiceError } from '../service';
import type { Protocol } from './protocol';
import { formatElement, formatTextElement } from './xml';

const INPUT = 4;
const OUTPUT = 5;

/** The query protocol, driven by the `<Operation>$` schemas that an SDK client package exports. */
export function createQueryProtocol(client: Record<string, any>): Protocol {
  return {
    decode(request) {
      const form = new URLSearchParams(request.body.toString());
      const operation = form.get('Action') ?? '';
      const schema = client[`${operation}$`];
      if (!schema) throw new ServiceError('InvalidAction', `Could not find operation ${operation}`);
      return { operation, input: decodeValue(NormalizedSchema.of(schema[INPUT]), toTree(form)) };
    },
    encode(operation, output) {
      const result = encodeValue(`${operation}Result`, NormalizedSchema.of(client[`${operation}$`][OUTPUT]), output ?? {});
      return { status: 200, body: formatElement(`${operation}Response`, result) };
    },
    encodeError(error, requestId) {
      const type = formatTextElement('Type', error.status < 500 ? 'Sender' : 'Receiver');
      const details = formatElement('Error', type, formatTextElement('Code', error.code), formatTextElement('Message', error.message));
      return { status: error.status, body: formatElement('ErrorResponse', details, formatTextElement('RequestId', requestId)) };
    },
  };
}

function toTree(form: URLSearchParams): object {
  const tree = Object.create(null);
  for (const [key, value] of form) {
    const path = key.split('.');
    const parent = path.slice(0, -1).reduce((node, name) => node[name] ??= Object.create(null), tree);
    parent[path.at(-1)!] = value;
  }
  return tree;
}

function decodeValue(schema: NormalizedSchema, node: any): unknown {
  if (schema.isListSchema()) return Object.values(node.member ?? {}).map((item) => decodeValue(schema.getValueSchema(), item));
  if (schema.isStructSchema()) {
    const present = [...schema.structIterator()].filter(([name]) => node[name] !== undefined);
    return Object.fromEntries(present.map(([name, member]) => [name, decodeValue(member, node[name])]));
  }
  if (schema.isBooleanSchema()) return node === 'true';
  return schema.isNumericSchema() ? Number(node) : node;
}

function encodeValue(name: string, schema: NormalizedSchema, value: any): string {
  if (value === undefined) return '';
  if (schema.isListSchema()) {
    const itemSchema = schema.getValueSchema();
    return formatElement(name, ...value.map((item: unknown) => encodeValue('member', itemSchema, item)));
  }
  if (schema.isMapSchema()) {
    const entries = Object.entries(value).map(([key, item]) => formatTextElement('key', key) + encodeValue('value', schema.getValueSchema(), item));
    return formatElement(name, ...entries.map((entry) => formatElement('entry', entry)));
  }
  if (schema.isStructSchema()) {
    return formatElement(name, ...[...schema.structIterator()].map(([key, member]) => encodeValue(key, member, value[key])));
  }
  if (schema.isUnitSchema()) return '';
  return formatTextElement(name, schema.isTimestampSchema() ? value.toISOString() : value);
}
