export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Buffer;
}

/** Sends a request. The promise rejects if the connection is reset. */
export type Network = (request: HttpRequest) => Promise<HttpResponse>;

export function createConnectionResetError(): Error {
  return Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
}
