import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Network } from './http';

export interface LocalServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Starts an HTTP server on a free port of 127.0.0.1 that forwards each request to `network`. */
export async function listen(network: Network): Promise<LocalServer> {
  const server = createServer((request, response) => {
    const url = new URL(`http://127.0.0.1${request.url}`);
    buffer(request)
      .then((body) => network({ method: request.method!, url, headers: request.headers as Record<string, string>, body }))
      .then((reply) => response.writeHead(reply.status, reply.headers).end(reply.body))
      .catch((error) => error.code === 'ECONNRESET' ? response.destroy() : response.writeHead(500).end(String(error)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
