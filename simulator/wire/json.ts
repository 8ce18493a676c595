import type { Protocol } from './protocol';

const headers = { 'content-type': 'application/x-amz-json-1.1' };

/** AWS JSON 1.0 and 1.1. Binary values stay in base64. */
export const jsonProtocol: Protocol = {
  decode: (request) => ({
    operation: request.headers['x-amz-target']?.split('.').at(-1) ?? '',
    input: JSON.parse(request.body.toString()),
  }),
  encode: (_operation, output) => ({ status: 200, headers, body: JSON.stringify(output ?? {}, replaceDateWithSeconds) }),
  encodeError: (error) => ({ status: error.status, headers, body: JSON.stringify({ __type: error.code, message: error.message }) }),
};

function replaceDateWithSeconds(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return original instanceof Date ? original.getTime() / 1000 : value;
}
