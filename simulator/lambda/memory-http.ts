import { Readable, Writable } from 'node:stream';
import type { HttpResponse, Network } from '../wire/http';

interface RequestOptions {
  readonly method: string;
  readonly host: string;
  readonly path: string;
  readonly headers: Record<string, string>;
}

class Agent {
  public destroy(): void {}
}

/** The subset of node:http that the AWS SDK uses. Requests go to `network` and open no socket. */
export function createMemoryHttp(network: Network): object {
  function request(options: RequestOptions, onResponse: (response: Readable) => void): Writable {
    const headers = Object.fromEntries(Object.entries(options.headers).map(([name, value]) => [name.toLowerCase(), value]));
    const chunks: Buffer[] = [];
    const outgoing = new Writable({
      autoDestroy: false,
      write(chunk, _encoding, done) {
        chunks.push(chunk);
        done();
      },
    });
    outgoing.on('finish', () => {
      network({ method: options.method, url: new URL(`http://${options.host}${options.path}`), headers, body: Buffer.concat(chunks) })
        .then((response) => onResponse(createIncomingMessage(response)))
        .then(() => outgoing.destroy(), (error) => outgoing.destroy(error));
    });
    if (headers.expect) queueMicrotask(() => outgoing.emit('continue'));
    return outgoing;
  }
  return { Agent, request };
}

function createIncomingMessage({ status, headers = {}, body = '' }: HttpResponse): Readable {
  const stream = new Readable();
  stream.push(body);
  stream.push(null);
  return Object.assign(stream, { statusCode: status, headers });
}

export function createMemoryFetch(network: Network): (url: string | URL, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    // The Request constructor sets the Content-Type that fetch would set for a string body.
    const request = new Request(url, init);
    const body = Buffer.from(await request.arrayBuffer());
    const response = await network({ method: request.method, url: new URL(request.url), headers: Object.fromEntries(request.headers), body })
      .catch((cause) => { throw new TypeError('fetch failed', { cause }); });
    return new Response(response.body ?? '', response);
  };
}
