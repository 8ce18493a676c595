import type { ServiceError } from '../service';
import type { HttpRequest, HttpResponse } from './http';

/** The server side of an AWS protocol. */
export interface Protocol {
  decode(request: HttpRequest): { operation: string; input: unknown };
  encode(operation: string, output: any): HttpResponse;
  encodeError(error: ServiceError, requestId: string): HttpResponse;
}
